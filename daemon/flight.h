// Single flight: threads that want the same work done share one run of it.
#pragma once

#include "daemon/request.h"
#include "ops/services.h"

// A request's thread: as services_join in ops/services.h.
json_t *flight_join(Request *request, const char *key, Work work, void *data, GError **error);
