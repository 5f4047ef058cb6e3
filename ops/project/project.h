// From the paths that a user names to the libraries that they make.
#pragma once

#include "ops/caller.h"
#include "ops/compile/spec.h"

// The LibrarySpecs for the request's paths (its working folder where there are none), narrowed by
// --only, and with the flags that shape a library added to each.
GPtrArray *project_specs(const Caller *caller, GError **error);
