// Looks for what NVRTC would accept in a device view, and yet read otherwise than nvcc.
#pragma once

#include "ops/split/reach.h"

// Fails with FAULT_WANTS_NVCC.
gboolean likeness_check(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                        GError **error);
