// Builds libraries, or finds them in the cache.
#pragma once

#include "ops/compile/spec.h"
#include "ops/tensorflow/environment.h"

// Takes "arch", "cpu", "cxx", "device_compiler", "no_build", "print_commands" and "verbose" from
// the request. Returns an array with, for each LibrarySpec, {"name", "path", "cache",
// "device_compiler", "archs", "notes", "ops"}, and sends each note to the caller.
json_t *build_libraries(const Caller *caller, Target *target, const GPtrArray *specs,
                        GError **error);
// Copies a library to `path` through a temporary file and a rename.
gboolean build_copy_out(const char *library, const char *path, GError **error);
