// The libraries of a folder: those that its opkiln.ini lists, or else those that its sources make.
#pragma once

#include "ops/project/library.h"
#include "ops/tensorflow/environment.h"

// The Libraries, which may be none. `notes` collects a line for each kind of source that no library
// takes, and one where the search was cut short. With `by_name` the caller will pick by name: it
// gets those too that the project's build files pass over, and lines only for the places that were
// not searched.
GPtrArray *folder_libraries(const Caller *caller, Environment *environment, const char *folder,
                            gboolean by_name, Strings *notes, GError **error);
// Sets the error for a folder without libraries, and returns FALSE.
gboolean folder_fail_empty(const char *folder, const Strings *left_out, GError **error);
