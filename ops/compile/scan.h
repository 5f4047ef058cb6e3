// Reads a build's sources and the headers that they name, once, and finds its own libraries.
#pragma once

#include "ops/compile/build.h"

// Fills in the build's units, unless that was done, and renews its summary from them.
gboolean scan_sources(Build *build, GError **error);
void scan_free_unit(void *data);
// The paths at which `-l name` is looked for in `folders`, in the linker's order.
Strings *scan_library_paths(const Strings *folders, const char *name);
// A source's -I folders whose headers are the user's. TensorFlow's and CUDA's are detected instead.
Strings *scan_own_includes(const Build *build, const SourceSpec *source);
