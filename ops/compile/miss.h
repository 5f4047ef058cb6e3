// Says why a build was not found in the cache.
#pragma once

#include "ops/compile/build.h"

// How the build differs from the nearest one in the cache, a line each. With `remote`, builds in
// the remote store count too. Without, they count only where all known builds are of the release
// that could miscompile CUDA.
Strings *miss_explain(const Build *build, gboolean remote);
