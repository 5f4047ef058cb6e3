// Takes out of a host view the declarations that name a library which only the device has, such as
// cub or cooperative groups.
#pragma once

#include "ops/split/view.h"

// Fails with a SPLIT_REFUSAL where host code or a kernel's signature names such a library, or
// could tell that a declaration is gone.
gboolean device_only_remove(View *view, const Libraries *libraries, GError **error);
