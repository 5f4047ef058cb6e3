#include "ops/project/config_text.h"

#include "base/files.h"
#include "ops/project/config.h"
#include "ops/project/ini.h"
#include "ops/project/template.h"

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

static void write_library(GString *text, const ProjectLibrary *library, const char *folder) {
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

char *config_text(const GPtrArray *libraries, const Strings *left_out, const char *folder) {
  GString *text = g_string_new(
      "# The libraries that `opkiln build` makes from this folder. Paths start here and may be\n"
      "# patterns, such as src/*.cc. Put a path with spaces in quotes.\n");
  EACH (char, line, left_out)
    g_string_append_printf(text, "# %s\n", g_strdelimit(line, "\r\n", ' '));
  g_string_append_printf(text, "\n[opkiln]\nformat = %d\n", CONFIG_FORMAT);
  g_autoptr(Strings) templates = strings_new();
  EACH (const ProjectLibrary, library, libraries) {
    write_library(text, library, folder);
    EACH (const char, path, library->templates) strings_add_once(templates, path);
  }
  EACH (const char, path, templates) write_header(text, path, folder);
  return g_string_free(text, FALSE);
}
