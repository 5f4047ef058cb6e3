// How compilers come to name the user's real files in line tables, though they read copies.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

// From the name of each of a unit's files to its absolute path; NULL where it gets no line tables.
TextMap *line_tables_paths(const TranslationUnit *unit);
// Likewise for NVRTC and nvcc. ptxas misreads a path that needs escapes, so such a path has an
// alias here, of the same length.
TextMap *line_tables_device_paths(const TranslationUnit *unit);
// Puts the real paths in the place of the action's aliases, in its file `output`: an image or an
// object. PTX keeps the aliases.
gboolean line_tables_resolve(const Action *action, const TranslationUnit *unit, const char *output,
                             GError **error);
// The flag for NVRTC or nvcc. `debug_info` is not DEBUG_INFO_NONE.
const char *line_tables_device_flag(DebugInfo debug_info);
