// The part of a library's run path that leads to NVIDIA's libraries. It has a fixed size, so that a
// cached library can be pointed at another environment's without a linker.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// The loader searches these anyway.
#define LOADER_FOLDERS "/usr/lib/* /usr/lib /usr/lib64 /lib/*"

// Where NVIDIA's libraries are looked for: the detected CUDA, then -L and LD_LIBRARY_PATH.
Strings *run_path_candidates(const Build *build);
// Adds that part, still empty, to a link's command.
void run_path_reserve(Strings *argv);
// Fills it in, in the library that was just linked at `path`.
gboolean run_path_fill(const Build *build, const char *path, CudaLibraries *libraries,
                       GError **error);
// Whether a variant's is right for this environment.
gboolean run_path_fits(const Build *build, const Variant *variant);
// Makes it right, in a copy of the library that becomes the variant's.
gboolean run_path_move(const Build *build, Variant *variant, GError **error);
