#include "ops/compile/assembler.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/pattern.h"
#include "ops/compile/depfile.h"

#define DIRECTIVES "(?i:incbin)|\\.include\\b"
#define LISTING "assembler.d"
// The assembler searches links of this name and a number, so its list tells which folder had a
// file.
#define LINK "opkiln-data-"

Strings *assembler_folders(const Build *build, const TranslationUnit *unit,
                           const Strings *includes) {
  Strings *relative = strings_new();
  const Tokens *tokens = staging_tokens(unit->staging, FALSE);
  gboolean mentioned = FALSE;
  for (int i = 0; i < (int)tokens->len && !mentioned; i++) {
    const char *text = tokens_at(tokens, i)->text;
    mentioned = strcasestr(text, "inc") && pattern_found(DIRECTIVES, text);
  }
  if (!mentioned) return relative;
  g_autoptr(Strings) folders = strings_copy(includes);
  g_ptr_array_add(folders, g_path_get_dirname(unit->source->path));
  strings_add(folders, build->snapshot->root);
  EACH (const char, folder, folders) {
    g_autofree char *way = input_list_way(build->snapshot->root, folder);
    strings_add_once(relative, way);
  }
  return relative;
}

gboolean assembler_may_read(const GPtrArray *files) {
  EACH (const StagedFile, file, files)
    if (pattern_found("\\b(__)?asm(__)?\\b|" DIRECTIVES, file->text)) return TRUE;
  return FALSE;
}

// The folders in the order of the search, as paths and as an input list names them.
static void list_folders(const Action *action, Strings *paths, Strings *names) {
  if (!strings_item(action->data_folders, 0)) return;
  strings_add(paths, action->toolset->caller->cwd);
  strings_add(names, INPUT_CWD);
  EACH (const char, way, action->data_folders) {
    g_ptr_array_add(paths, g_build_filename(action->toolset->snapshot->root, way, NULL));
    strings_printf(names, INPUT_PROJECT "/%s", way);
  }
}

gboolean assembler_add_flags(const Action *action, gboolean clang, Strings *flags, GError **error) {
  g_autoptr(Strings) paths = strings_new();
  g_autoptr(Strings) names = strings_new();
  list_folders(action, paths, names);
  if (clang) strings_add(flags, "-fno-integrated-as");
  strings_push(flags, "-Xassembler", "--MD=" LISTING, NULL);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *link = g_strdup_printf("%s/" LINK "%u", action->folder, i);
    if (symlink(paths->pdata[i], link) < 0) return fallback_restart(error);
    strings_add(flags, "-Xassembler");
    strings_printf(flags, "-I%s", path_name(link));
  }
  return TRUE;
}

// The first folder after the working one whose file `below` has the bytes of `file`; 0 if the first
// that has such a file has others, or none does.
static guint find_in_project(const Action *action, const Strings *paths, const char *below,
                             const char *file) {
  Storage *storage = action->toolset->caller->storage;
  g_autofree char *wanted = storage_file_digest(storage, file);
  for (guint i = 1; i < paths->len; i++) {
    g_autofree char *path = g_strconcat(paths->pdata[i], below, NULL);
    g_autofree char *digest = storage_file_digest(storage, path);
    if (files_exist(path, NULL)) return g_strcmp0(digest, wanted) == 0 ? i : 0;
  }
  return 0;
}

// A file that was found through a link, and its absence from the folders before that one. Where
// the project has it, the library also serves another working folder.
static gboolean note_searched(Action *action, const char *listed) {
  g_autoptr(Strings) paths = strings_new();
  g_autoptr(Strings) names = strings_new();
  list_folders(action, paths, names);
  InputContext context = action_input_context(action);
  char *below;
  guint64 found = g_ascii_strtoull(listed + strlen(LINK), &below, 10);
  g_autofree char *file = g_build_filename(action->folder, listed, NULL);
  guint last = found ? (guint)found : find_in_project(action, paths, below, file);
  for (guint i = 0; i <= last && i < paths->len; i++) {
    g_autofree char *path = g_strconcat(paths->pdata[i], below, NULL);
    g_autofree char *name = g_strconcat(names->pdata[i], below, NULL);
    if (files_exist(path, NULL) != (i == found || i == last)) return FALSE;
    gboolean steady = i == 0 && last ? input_list_add_optional(action->inputs, &context, name, file)
                                     : input_list_add_named(action->inputs, &context, name, path);
    if (!steady) return FALSE;
  }
  return TRUE;
}

gboolean assembler_note_inputs(Action *action, GError **error) {
  g_autofree char *listing = g_build_filename(action->folder, LISTING, NULL);
  g_autofree char *text = files_read(listing, NULL, error);
  if (!text) return FALSE;
  g_autoptr(Strings) own = strings_new();
  strings_add(own, action->folder);
  g_autoptr(Strings) listed = depfile_parse(text, own);
  InputContext context = action_input_context(action);
  EACH (const char, name, listed) {
    gboolean steady = TRUE;
    // The others are the assembler's source, and names in .file directives.
    if (g_str_has_prefix(name, LINK))
      steady = note_searched(action, name);
    else if (*name == '/' && !path_within(action->folder, name))
      steady = input_list_add_named(action->inputs, &context, name, name);
    if (!steady) return fallback_restart(error);
  }
  return TRUE;
}
