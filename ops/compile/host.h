// Compiles host code, over a precompiled header where there is one.
#pragma once

#include "ops/compile/host_flags.h"

// The precompiled header for `flags`. With `make` FALSE it only looks: NULL with no error is a
// miss.
json_t *host_header(Workshop *workshop, const Strings *flags, gboolean make, GError **error);
// The object for a view. `peers` is how many files of the build may need the same header.
json_t *host_object(Workshop *workshop, const char *file, const char *view, const Flavour *flavour,
                    guint peers, GError **error);
// The object for a file that is not CUDA.
json_t *host_plain_object(Workshop *workshop, const Part *part, guint peers, GError **error);
// The command that host_object would run, were there no precompiled header.
Strings *host_command(const Workshop *workshop, const Flavour *flavour);
// The object of opkiln/runtime.cc.
json_t *host_runtime(Workshop *workshop, GError **error);
