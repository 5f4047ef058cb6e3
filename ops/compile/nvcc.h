// Compiles a whole file with nvcc, where NVRTC cannot take it.
#pragma once

#include "ops/compile/host_flags.h"

// The object, with its device code for `archs` inside.
json_t *nvcc_object(Workshop *workshop, const Part *part, const Strings *archs, GError **error);
// The command that it would run, or NULL.
Strings *nvcc_command(const Workshop *workshop, const Part *part, const Strings *archs,
                      GError **error);
