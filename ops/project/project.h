// From the paths that a user names to the libraries that they make.
#pragma once

#include "ops/caller.h"
#include "ops/compile/spec.h"

// The LibrarySpecs for a request's "paths" (its folder where there are none), with its
// "include_dirs", "defines", "libraries", "library_dirs" and "fast_math" added, and narrowed to the
// library called "only" if that is given.
GPtrArray *project_specs(const Caller *caller, GError **error);
