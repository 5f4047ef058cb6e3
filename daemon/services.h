// What the daemon's own parts may ask of a request, beyond ops/services.h.
#pragma once

#include "ops/services.h"

// Any thread: whether nobody waits for this request any longer.
gboolean services_cancelled(Services *services);
