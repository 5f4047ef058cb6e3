#include "ops/compile/line_tables.h"

StageMode line_tables_stage(const TranslationUnit *unit) {
  return unit->source->debug_info ? STAGE_LOCATED : STAGE_PLAIN;
}

TextMap *line_tables_paths(const TranslationUnit *unit) {
  return unit->source->debug_info ? staging_paths(unit->staging) : NULL;
}

const char *line_tables_device_flag(DebugInfo debug_info) {
  g_assert(debug_info != DEBUG_INFO_NONE);
  return debug_info == DEBUG_INFO_FULL ? "--device-debug" : "--generate-line-info";
}

// ptxas ends a string at an escaped quote. In PTX only the driver would notice, at the first
// launch.
gboolean line_tables_check_device(const TranslationUnit *unit, GError **error) {
  g_autoptr(TextMap) paths = line_tables_paths(unit);
  g_autoptr(Strings) names = paths ? map_keys(paths) : NULL;
  EACH (const char, name, names) {
    if (!strchr(map_get(paths, name), '"')) continue;
    return fault_set(error, FAULT_UNSUPPORTED,
                     "Rename it, or build without line tables and debug information.",
                     "the line tables of GPU code cannot hold a path with a double quote: %s",
                     map_get(paths, name));
  }
  return TRUE;
}
