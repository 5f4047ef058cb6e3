// Compiles a CUDA file without nvcc: its host view by the host compiler, and its device views by
// NVRTC.
#pragma once

#include "ops/compile/host_flags.h"

// `archs` is empty for a CPU build. Returns {"object": variant, "device": as tables_render takes
// it, "listings": [the blobs that name the system files read]}. Fails with FAULT_WANTS_NVCC where
// the split cannot be trusted.
json_t *split_compile(Workshop *workshop, const Part *part, const Strings *archs, guint peers,
                      GError **error);
// Whether a host view can be made, as far as that shows without compiling it.
gboolean split_is_possible(Workshop *workshop, const Part *part, const Strings *archs);
