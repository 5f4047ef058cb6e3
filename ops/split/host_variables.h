// In a host view: the host's copies of the device variables, whose addresses name them to CUDA.
#pragma once

#include "ops/split/view.h"

// The view must have lost its device functions' bodies already. `templates` gets the names of the
// variables that are templates, which are enrolled where they are used.
gboolean host_variables_split(View *view, GHashTable *templates, GError **error);
