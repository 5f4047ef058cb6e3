// The text of a folder's sources does not show every function that they need. Where a library lacks
// symbols, the objects decide: a passed-over source, or a library that the build file links, is
// added if the link then finds one of them.
#pragma once

#include "ops/compile/compile.h"
#include "ops/project/library.h"

// Adds what an earlier completion of the same, unchanged sources added. It starts no process.
void completion_recall(const Caller *caller, ProjectLibrary *library);
// Builds a library. One that was found in a folder is completed first, if need be.
BuiltLibrary *completion_build(const Caller *caller, Environment *environment,
                               ProjectLibrary *library, GError **error);
// Completes a library's lists, for writing them down. That takes a build where there is anything
// that could be added. It fails only if it is cancelled.
gboolean completion_settle(const Caller *caller, Environment *environment, ProjectLibrary *library,
                           GError **error);
