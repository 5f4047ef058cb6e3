// The folder that looks like a CUDA toolkit to a project's build, and has the shims in its bin/.
#pragma once

#include "base/text.h"

// A real one.
typedef struct {
  char *nvcc;       // NULL where there is none
  gboolean broken;  // whether that cannot be run, as a script whose toolkit was removed
  char *root;       // the folder with include/, with links resolved; NULL where that is unknown
} Toolkit;

// The one that a build would find: on PATH, under CUDA_HOME or CUDA_PATH, or in the usual place.
Toolkit toolkit_find(void);
void toolkit_clear(Toolkit *toolkit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Toolkit, toolkit_clear)

// Adds the folder's entries, by their paths below `folder`. `links` maps each to its target, and
// `files` to its text. They lead to the `real` toolkit, or if that has no root, to the headers and
// libraries that opkiln builds with. Returns FALSE where there are no such headers.
gboolean toolkit_plan(const Toolkit *real, const char *folder, TextMap *links, TextMap *files);
