// Makes one library from its scanned sources, with clang++ or else with g++.
#pragma once

#include "ops/compile/units.h"
#include "ops/compile/variant.h"

// The variant, not yet published.
Variant *library_make(const Build *build, GError **error);
// The tools for a build. Code that needs OpenMP gets g++ where there is one, whatever the `family`.
Toolset *library_toolset(const Build *build, CompilerFamily family, GError **error);
// Whether a failure with the first compiler calls for g++, and there is one.
gboolean library_may_try_gcc(const Build *build, const GError *failure);
