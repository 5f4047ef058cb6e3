#include "ops/compile/line_tables.h"

#include <unistd.h>

#include "base/files.h"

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

// Overwrites each string that is `plain` with C's escapes. Slashes make up the length: after a
// folder, and after a dot that goes before a file's name.
static void unescape_string(char *bytes, size_t size, const char *plain, gboolean folder) {
  g_autofree char *escaped = g_strescape(plain, NULL);
  size_t length = strlen(escaped);
  size_t spare = length - strlen(plain);
  if (spare < (folder ? 1 : 2)) return;
  g_autofree char *filler = g_strnfill(spare, '/');
  if (!folder) *filler = '.';
  g_autofree char *fitted =
      folder ? g_strconcat(plain, filler, NULL) : g_strconcat(filler, plain, NULL);
  for (char *at = bytes; (at = memmem(at, size - (at - bytes), escaped, length + 1)); at += length)
    memcpy(at, fitted, length + 1);
}

// PTX spells é as \303\251, and ptxas copies that into the line table as it stands.
gboolean line_tables_unescape(const Action *action, const char *output, GError **error) {
  if (!action->paths) return TRUE;
  g_autofree char *path = g_build_filename(action->folder, output, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &bytes, &size, NULL)) return fallback_restart(error);
  g_autoptr(Strings) names = map_keys(action->paths);
  EACH (const char, name, names) {
    g_autofree char *folder = g_path_get_dirname(map_get(action->paths, name));
    unescape_string(bytes, size, folder, TRUE);
    unescape_string(bytes, size, path_name(name), FALSE);
  }
  (void)unlink(path);  // a failure shows in the write
  return files_write(path, bytes, size, error);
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
