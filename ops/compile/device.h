// Compiles a file's kernels with NVRTC.
#pragma once

#include "ops/compile/blame.h"

// The image for the reading's architecture, with "lowered": the name of each of `enrolled` in it.
// `layouts` are the host's LayoutReports. Fails with FAULT_WANTS_NVCC where only nvcc can do it.
json_t *device_image(const Reading *reading, const GPtrArray *enrolled, const GArray *layouts,
                     GError **error);
// The command for one architecture.
Strings *device_command(const Workshop *workshop, const json_t *nvrtc, const Part *part,
                        const char *arch);
