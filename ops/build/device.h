// Compiles a file's kernels with NVRTC.
#pragma once

#include "ops/build/flags.h"

// For the kernels and variables that the host object at `path` enrols, returns
// {"unit": the table's symbol, "names": {tag: lowered name}, "images": [variant with "arch"]};
// an empty object where it enrols none. Fails with FAULT_WANTS_NVCC where only nvcc can do it.
json_t *device_images(Workshop *workshop, const Part *part, const char *path, const Strings *archs,
                      GError **error);
// The command for one architecture.
Strings *device_command(const Workshop *workshop, const json_t *nvrtc, const Part *part,
                        const char *arch);
