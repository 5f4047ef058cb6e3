// The systemd user units.
#pragma once

#include "base/fault.h"

// Writes the units for this installation into the user's folder, and returns a result's members.
json_t *service_install(GError **error);
