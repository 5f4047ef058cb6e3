// What a project's Python and build scripts say of its libraries.
#pragma once

#include "ops/project/grouping.h"

// The names in a script's text, as "ops" for "build/libops.so" or for CMake's add_library(ops).
Strings *scripts_library_names(const char *path, const char *text);
// Marks the groups that the scripts name. Where they name one more library and a folder has
// several groups left over, those are that library, and are merged.
void scripts_name_groups(const Strings *scripts, GPtrArray *groups);
