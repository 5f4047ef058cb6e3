// What a library's key is made of.
#pragma once

#include "ops/compile/build.h"

// An ingredient of every library, apart from those of the release that could miscompile CUDA.
#define SAFE_RELEASE_MARK "checked split"

// Each of these takes a build whose sources are scanned.

Summary *summary_of(const Build *build);
// Whether the files on disk are still those that were scanned.
gboolean summary_is_current(const Build *build);
// A header whose name a macro makes is found only while building, so the key may lack it. For a
// build with such names, adds each path that was looked for, relative to the sources, with its
// digest or NULL.
void summary_add_found_headers(const Build *build, TextMap *found);
