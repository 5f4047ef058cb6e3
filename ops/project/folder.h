// The libraries of a folder: those that its opkiln.ini lists, or else those that its sources make.
#pragma once

#include "ops/caller.h"
#include "ops/project/library.h"

// The Libraries, which may be none. `quick` is as for tree_walk. `left_out` may be NULL, or
// collects a line for each kind of source that no library takes.
GPtrArray *folder_libraries(const Caller *caller, const char *folder, gboolean quick,
                            Strings *left_out, GError **error);
// Sets the error for a folder without libraries, and returns FALSE.
gboolean folder_fail_empty(const char *folder, const Strings *left_out, GError **error);
