// The daemon's side of ops/services.h.
#pragma once

#include "daemon/request.h"
#include "ops/services.h"

struct Services {
  Request *request;  // on whose behalf `ops` calls
};
