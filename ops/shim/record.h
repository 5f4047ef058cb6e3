// The libraries that a project's own build links under `opkiln init -- COMMAND`.
#pragma once

#include "ops/caller.h"
#include "ops/compile/spec.h"

// Whether the caller runs under that command.
gboolean record_is_on(const Caller *caller);
// Notes that `output` was linked from `spec`, without the `dropped` flags.
gboolean record_library(const Caller *caller, const LibrarySpec *spec, const char *output,
                        const Strings *dropped, GError **error);
// A ProjectLibrary for each one that is noted in the folder `records`, named after its file.
// `remarks` gets a line for each thing that an opkiln.ini in `folder` cannot hold.
GPtrArray *record_read(const char *records, const char *folder, Strings *remarks, GError **error);
