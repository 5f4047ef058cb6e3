// `opkiln init`: writes what a folder's sources make as an opkiln.ini.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/project/config.h"
#include "ops/project/folder.h"
#include "ops/project/ini.h"
#include "ops/project/template.h"
#include "ops/project/tree.h"

// With a `folder`, the items are paths and are written from there.
static void write_list(GString *text, const char *key, const Strings *items, const char *folder) {
  g_string_append_printf(text, "%s =", key);
  EACH (const char, item, items) {
    g_autofree char *relative = folder ? path_relative(folder, item) : g_strdup(item);
    g_autofree char *quoted = ini_quote(relative);
    g_string_append_printf(text, "%s%s", folder && items->len > 1 ? "\n    " : " ", quoted);
  }
  g_string_append_c(text, '\n');
}

static void write_library(GString *text, const Library *library, const char *folder) {
  const LibrarySpec *spec = library->spec;
  g_autoptr(Strings) sources = strings_new();
  g_autoptr(Strings) includes = strings_new();
  g_autoptr(Strings) none = strings_new();
  EACH (const SourceSpec, source, spec->sources) {
    strings_add(sources, source->path);
    EACH (const char, path, source->includes) strings_add_once(includes, path);
  }
  g_autofree char *name = g_strdelimit(g_strdup(spec->name), "#\"\n", '_');
  g_string_append_printf(text, "\n[%s]\n", name);
  write_list(text, "sources", sources, folder);
  write_list(text, "include_dirs", includes, folder);
  if (spec->implied->len) write_list(text, "quote_dirs", spec->implied, folder);
  write_list(text, "defines", none, NULL);
  write_list(text, "libraries", spec->libraries, NULL);
  g_string_append(text, "fast_math = false\n");
}

static void write_header(GString *text, const char *template, const char *folder) {
  g_autofree char *relative = path_relative(folder, template);
  g_autofree char *header = template_header(relative);
  g_autofree char *quoted = ini_quote(relative);
  g_string_append_printf(text, "\n[header %s]\ntemplate = %s\n", header, quoted);
  g_autoptr(Strings) automatic = strings_new();
  g_autoptr(Strings) unset = strings_new();
  g_autofree char *bytes = files_read(template, NULL, NULL);
  g_free(template_render(bytes ? bytes : "", NULL, automatic, unset));
  EACH (const char, name, automatic)
    g_string_append_printf(text, "# %s is on where TensorFlow has CUDA, unless it is set here.\n",
                           name);
  EACH (const char, name, unset) g_string_append_printf(text, "%s =\n", name);
}

static char *write_config(const GPtrArray *libraries, const Strings *left_out, const char *folder) {
  GString *text = g_string_new(
      "# The libraries that `opkiln build` makes from this folder. Paths start here and may be\n"
      "# patterns, such as src/*.cc. Put a path with spaces in quotes.\n");
  EACH (char, line, left_out)
    g_string_append_printf(text, "# %s\n", g_strdelimit(line, "\r\n", ' '));
  g_string_append_printf(text, "\n[opkiln]\nformat = %d\n", CONFIG_FORMAT);
  g_autoptr(Strings) templates = strings_new();
  EACH (const Library, library, libraries) {
    write_library(text, library, folder);
    EACH (const char, path, library->templates) strings_add_once(templates, path);
  }
  EACH (const char, path, templates) write_header(text, path, folder);
  return g_string_free(text, FALSE);
}

static gboolean fail_present(const char *path, GError **error) {
  return fault_set(error, FAULT_CONFIG, "Edit it, or move it away and run `opkiln init` again.",
                   "%s already exists", path);
}

static gboolean create_file(const char *path, const char *text, GError **error) {
  FILE *file = fopen(path, "wxe");
  if (!file && errno == EEXIST) return fail_present(path, error);
  gboolean written = file && fputs(text, file) >= 0;
  if (file && fclose(file) == 0 && written) return TRUE;
  int cause = errno;
  if (file) unlink(path);
  return fault_set(error, FAULT_CONFIG, "Check the folder's permissions and free space.",
                   "cannot write %s: %s", path, g_strerror(cause));
}

static gboolean check_folder(const char *folder, const char *path, GError **error) {
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    return fault_set(error, FAULT_SOURCE, "Name the folder that holds the ops.",
                     "%s is not a folder", folder);
  return !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) ||
         fail_present(path, error);
}

json_t *command_init(const Caller *caller, GError **error) {
  g_autoptr(Strings) paths = wire_strings(caller->request, "paths");
  g_autofree char *folder = path_absolute(caller->cwd, paths->len ? paths->pdata[0] : ".");
  g_autofree char *path = g_build_filename(folder, CONFIG_NAME, NULL);
  if (!check_folder(folder, path, error)) return NULL;
  g_autoptr(Strings) left_out = strings_new();
  g_autoptr(GPtrArray) libraries = folder_libraries(caller, folder, FALSE, left_out, error);
  if (!libraries) return NULL;
  for (guint i = libraries->len; i-- > 0;) {
    const Library *library = libraries->pdata[i];
    if (!library->listed) continue;
    g_autofree char *own = path_relative(folder, library->inputs->pdata[0]);
    strings_printf(left_out, "left out (listed in %s): %s", own, library->spec->name);
    g_ptr_array_remove_index(libraries, i);
  }
  if (!libraries->len) {
    folder_fail_empty(folder, left_out, error);
    return NULL;
  }
  g_autofree char *text = write_config(libraries, left_out, folder);
  if (!create_file(path, text, error)) return NULL;
  EACH (const Library, library, libraries)
    EACH (const char, note, library->spec->notes) services_note(caller->services, "%s", note);
  EACH (const char, line, left_out) services_note(caller->services, "%s", line);
  g_autofree char *line = g_strconcat(path, "\n", NULL);
  json_t *result = wire_object("text", line, NULL);
  json_object_set_new(result, "data", wire_object("path", path, NULL));
  return result;
}
