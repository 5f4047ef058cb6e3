#include "ops/compile/line_tables.h"

#include <unistd.h>

#include "base/files.h"

#define ALIAS_LETTERS G_CSET_A_2_Z G_CSET_a_2_z

TextMap *line_tables_paths(const TranslationUnit *unit) {
  return unit->source->debug_info ? staging_paths(unit->staging) : NULL;
}

// Each byte that needs an escape becomes a letter that follows from the bytes up to it in its
// component. So a folder has one alias, and wäve.h has another than wöve.h.
static char *alias_of(const char *path) {
  char *alias = g_strdup(path);
  guint hash = 0;
  for (char *c = alias; *c; c++) {
    hash = *c == '/' ? 0 : hash * 131 + (guchar)*c;
    if (!g_ascii_isprint(*c) || strchr("\"\\", *c))
      *c = (ALIAS_LETTERS)[hash % strlen(ALIAS_LETTERS)];
  }
  return alias;
}

TextMap *line_tables_device_paths(const TranslationUnit *unit) {
  TextMap *paths = line_tables_paths(unit);
  g_autoptr(Strings) names = paths ? map_keys(paths) : NULL;
  EACH (const char, name, names) {
    g_autofree char *alias = alias_of(map_get(paths, name));
    map_put(paths, name, alias);
  }
  return paths;
}

// Only where a NUL follows, which it never does in PTX.
static void replace_string(char *bytes, size_t size, const char *alias, const char *real) {
  size_t length = strlen(alias) + 1;
  g_assert(strlen(real) + 1 == length);
  if (g_str_equal(alias, real)) return;
  for (char *at = bytes; (at = memmem(at, size - (at - bytes), alias, length)); at += length)
    memcpy(at, real, length);
}

gboolean line_tables_resolve(const Action *action, const TranslationUnit *unit, const char *output,
                             GError **error) {
  if (!action->paths) return TRUE;
  g_autofree char *path = g_build_filename(action->folder, output, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &bytes, &size, NULL)) return fallback_restart(error);
  g_autoptr(TextMap) paths = line_tables_paths(unit);
  g_autoptr(Strings) names = map_keys(paths);
  EACH (const char, name, names)  // the whole paths first, since each ends in a file's name
    replace_string(bytes, size, map_get(action->paths, name), map_get(paths, name));
  EACH (const char, name, names) {
    const char *alias = map_get(action->paths, name);
    const char *real = map_get(paths, name);
    g_autofree char *alias_folder = g_path_get_dirname(alias);
    g_autofree char *real_folder = g_path_get_dirname(real);
    replace_string(bytes, size, alias_folder, real_folder);
    replace_string(bytes, size, path_name(alias), path_name(real));
  }
  (void)unlink(path);  // a failure shows in the write
  return files_write(path, bytes, size, error);
}

const char *line_tables_device_flag(DebugInfo debug_info) {
  g_assert(debug_info != DEBUG_INFO_NONE);
  return debug_info == DEBUG_INFO_FULL ? "--device-debug" : "--generate-line-info";
}
