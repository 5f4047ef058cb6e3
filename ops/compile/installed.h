// Finds installed packages whose headers are not where a compiler looks: OpenCV's opencv4/, the
// target Python's Python.h, or a conda environment's include folder.
#pragma once

#include "ops/compile/build.h"

// What a source needs of such packages.
typedef struct Installed {
  Strings *includes;      // -I folders
  Strings *libraries;     // as after -l
  Strings *library_dirs;  // as after -L
} Installed;
SCHEMA_DECLARE(Installed, installed)

// Adds to `found` what the skim's headers call for. Returns whether it gained an include folder.
// Each place that was tried is noted in the build's snapshot, so that installing a package counts
// as a change.
gboolean installed_find(const Build *build, const Skim *skim, Installed *found);
// The libraries, as after -l, of the packages whose headers the build's sources include. They may
// be neither installed nor needed.
Strings *installed_implied_libraries(const Build *build);
