// From the paths that a user names to the libraries that they make.
#pragma once

#include "ops/project/library.h"
#include "ops/tensorflow/environment.h"

// The ProjectLibraries for the request's paths (its working folder where there are none), narrowed
// by --only.
GPtrArray *project_libraries(const Caller *caller, Environment *environment, GError **error);
// What to build for one of them: its spec, with the request's flags added.
LibrarySpec *project_spec(const Caller *caller, const ProjectLibrary *library);
