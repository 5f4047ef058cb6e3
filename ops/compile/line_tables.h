// How compilers come to name the user's real files in line tables, though they read copies.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

// How a unit's files are staged for a compiler.
StageMode line_tables_stage(const TranslationUnit *unit);
// From the name of each of a unit's files to its absolute path; NULL where it gets no line tables.
TextMap *line_tables_paths(const TranslationUnit *unit);
// The flag for NVRTC or nvcc. `debug_info` is not DEBUG_INFO_NONE.
const char *line_tables_device_flag(DebugInfo debug_info);
// Corrects the action's `paths` in the machine code in its file `output`, an image or an object.
gboolean line_tables_unescape(const Action *action, const char *output, GError **error);
// Fails where a unit is to get line tables, and PTX cannot hold one of its paths.
gboolean line_tables_check_device(const TranslationUnit *unit, GError **error);
