#include "ops/project/config.h"

#include "base/files.h"
#include "ops/project/config_settings.h"
#include "ops/project/template.h"

#define HEADER_WORD "header "

static gboolean is_header(const char *name) {
  return g_ascii_strncasecmp(name, HEADER_WORD, strlen(HEADER_WORD)) == 0;
}

// In the own entry of a section [LIBRARY/PART], that PART; otherwise NULL.
static const char *part_name(const IniEntry *entry) {
  const char *slash = entry->key || is_header(entry->section) ? NULL : strchr(entry->section, '/');
  return slash ? slash + 1 : NULL;
}

static gboolean is_part_of(const IniEntry *entry, const char *library) {
  const char *part = part_name(entry);
  return part && g_str_has_prefix(entry->section, library) &&
         part == entry->section + strlen(library) + 1;
}

// The PATH of a [header PATH] or [LIBRARY/header PATH] section's own entry; otherwise NULL.
static char *header_name(const IniEntry *entry) {
  const char *name = part_name(entry) ? part_name(entry) : entry->section;
  if (entry->key || !is_header(name)) return NULL;
  return g_strstrip(g_strdelimit(g_strdup(name + strlen(HEADER_WORD)), "\"", ' '));
}

static char *header_path(const Config *config, const char *name) {
  g_autofree char *slashed = g_strdelimit(g_strdup(name), "\\", '/');
  return path_absolute(config->folder, slashed);
}

static void apply(SourceSpec *source, const Settings *settings) {
  EACH (const char, folder, settings->include_dirs) strings_add_once(source->includes, folder);
  strings_add_all(source->forced, settings->forced_includes);
  strings_add_all(source->defines, settings->defines);
  strings_add_all(source->host_flags, settings->host_flags);
  strings_add_all(source->device_flags, settings->device_flags);
  source->cuda |= strings_has(settings->language, "cuda");
  source->cxx |= strings_has(settings->language, "c++") && words_end(".c", source->path);
}

// Appends the Settings of the library's groups.
static gboolean read_groups(const Config *config, const char *name, const Settings *library,
                            GArray *groups) {
  EACH (const IniEntry, entry, config->entries) {
    if (!is_part_of(entry, name) || is_header(part_name(entry))) continue;
    g_array_set_size(groups, groups->len + 1);
    Settings *group = &g_array_index(groups, Settings, groups->len - 1);
    if (!settings_read(config, entry, TRUE, group)) return FALSE;
    gboolean applies = FALSE;
    EACH (const char, path, group->files) applies |= strings_has(library->sources, path);
    if (!applies) {
      return ini_fail(config->error, config->path, entry->line,
                      "Add a line such as: files = my_op.cc, and list that file in sources too.",
                      "[%s] names none of the sources of [%s]", entry->section, name);
    }
  }
  return TRUE;
}

// A file is compiled once for each group that has it, and once if none does.
static void add_source(LibrarySpec *spec, const char *path, const Settings *library,
                       const GArray *groups) {
  guint before = spec->sources->len;
  for (guint i = 0; i < groups->len; i++) {
    const Settings *group = &g_array_index(groups, Settings, i);
    if (!strings_has(group->files, path)) continue;
    SourceSpec *source = spec_add_source(spec, path);
    apply(source, library);
    apply(source, group);
  }
  if (spec->sources->len == before) apply(spec_add_source(spec, path), library);
}

static gboolean read_library(const Config *config, const IniEntry *section,
                             ProjectLibrary *library) {
  g_auto(Settings) settings = {0};
  g_autoptr(GArray) groups = g_array_new(FALSE, TRUE, sizeof(Settings));
  g_array_set_clear_func(groups, (GDestroyNotify)settings_clear);
  if (!settings_read(config, section, FALSE, &settings)) return FALSE;
  if (!read_groups(config, section->section, &settings, groups)) return FALSE;
  LibrarySpec *spec = library->spec;
  EACH (const char, path, settings.sources) {
    if (strings_has(settings.exclude, path)) continue;
    if (words_end(LISTED_SUFFIXES " " RARE_SUFFIXES, path))
      add_source(spec, path, &settings, groups);
    else
      strings_add(spec->link_files, path);
  }
  strings_add_all(spec->implied, settings.quote_dirs);
  strings_add_all(spec->libraries, settings.libraries);
  strings_add_all(spec->library_dirs, settings.library_dirs);
  strings_add(library->inputs, config->path);
  library->listed = TRUE;
  return spec->sources->len ||
         ini_fail(config->error, config->path, section->line, "Add a line: sources = my_op.cc",
                  "[%s] has no sources", section->section);
}

// The header that a section makes of a template, whose path goes to `templates`.
static char *render_header(const Config *config, const IniEntry *section, const char *name,
                           Strings *templates) {
  g_autoptr(TextMap) variables = map_new();
  g_autofree char *given = g_strconcat(name, ".in", NULL);
  int line = section->line;
  EACH (const IniEntry, entry, config->entries) {
    if (!settings_belongs(entry, section)) continue;
    if (!g_str_equal(entry->key, "template")) {
      map_put(variables, entry->key, entry->value);
      continue;
    }
    g_autoptr(Strings) items = ini_list(config->path, entry, config->error);
    if (!items) return NULL;
    g_free(given);
    given = strings_join(items, " ");
    line = entry->line;
  }
  g_autoptr(Strings) paths = settings_match_paths(config, given);
  g_autofree char *text = paths->len == 1 ? files_read(paths->pdata[0], NULL, NULL) : NULL;
  if (!text) {
    ini_fail(config->error, config->path, line, "Name it: template = config.h.in",
             "cannot read the template %s", given);
    return NULL;
  }
  EACH (const IniEntry, entry, config->entries) {
    if (settings_belongs(entry, section) && map_get(variables, entry->key) &&
        !strstr(text, entry->key)) {
      ini_fail(config->error, config->path, entry->line, "Check its spelling.",
               "%s has no variable %s", given, entry->key);
      return NULL;
    }
  }
  strings_add(templates, paths->pdata[0]);
  return template_render(text, variables, NULL, NULL);
}

// The header that a section gives as `lines`, its only key.
static char *spell_header(const Config *config, const IniEntry *section) {
  g_autoptr(Strings) lines = NULL;
  EACH (const IniEntry, entry, config->entries) {
    if (!settings_belongs(entry, section)) continue;
    if (!g_str_equal(entry->key, "lines")) {
      ini_fail(config->error, config->path, entry->line, "Give either lines or a template.",
               "%s has no meaning beside lines", entry->key);
      return NULL;
    }
    lines = ini_list(config->path, entry, config->error);
    if (!lines) return NULL;
  }
  return strings_join(lines, "\n");
}

static gboolean read_header(const Config *config, const IniEntry *section, const char *name,
                            const GPtrArray *libraries) {
  gboolean own = part_name(section) != NULL;
  gboolean spelled = FALSE;
  EACH (const IniEntry, entry, config->entries)
    spelled |= own && settings_belongs(entry, section) && g_str_equal(entry->key, "lines");
  g_autoptr(Strings) templates = strings_new();
  g_autofree char *text =
      spelled ? spell_header(config, section) : render_header(config, section, name, templates);
  if (!text) return FALSE;
  g_autofree char *header = header_path(config, name);
  g_autofree char *folder = g_path_get_dirname(header);
  EACH (ProjectLibrary, library, libraries) {
    if (own && !is_part_of(section, library->spec->name)) continue;
    map_put(library->spec->generated, header, text);
    if (!own) strings_add_once(library->spec->implied, folder);
    strings_add_all(library->templates, templates);
  }
  return TRUE;
}

// The format is checked first: a later one may have keys that this one does not know.
static gboolean check_format(const Config *config) {
  const IniEntry *unknown = NULL;
  EACH (const IniEntry, entry, config->entries) {
    if (!entry->key || g_ascii_strcasecmp(entry->section, "opkiln") != 0) continue;
    g_autofree char *word = settings_single_word(entry);
    if (g_ascii_strcasecmp(entry->key, "format") != 0)
      unknown = unknown ? unknown : entry;
    else if (!g_str_equal(word, G_STRINGIFY(CONFIG_FORMAT)))
      return ini_fail(config->error, config->path, entry->line,
                      "Upgrade opkiln; this one reads format " G_STRINGIFY(CONFIG_FORMAT) ".",
                      "unknown format \"%s\"", entry->value);
  }
  return !unknown || ini_fail(config->error, config->path, unknown->line,
                              "[opkiln] takes only format. Compilers and remote stores are set by "
                              "flags and variables, never by a project.",
                              "unknown key %s", unknown->key);
}

static gboolean has_library_for(const Config *config, const IniEntry *part) {
  EACH (const IniEntry, entry, config->entries) {
    if (!entry->key && g_ascii_strcasecmp(entry->section, "opkiln") != 0 &&
        is_part_of(part, entry->section))
      return TRUE;
  }
  return FALSE;
}

static gboolean read_sections(const Config *config, GPtrArray *libraries) {
  EACH (const IniEntry, entry, config->entries) {
    g_autofree char *name = header_name(entry);
    if (name) g_ptr_array_add(config->headers, header_path(config, name));
  }
  EACH (const IniEntry, entry, config->entries) {
    if (entry->key || is_header(entry->section) ||
        g_ascii_strcasecmp(entry->section, "opkiln") == 0)
      continue;
    if (has_library_for(config, entry)) continue;
    if (!*entry->section || part_name(entry)) {
      return ini_fail(config->error, config->path, entry->line,
                      "Sections are [opkiln], [header PATH], [NAME] for a library, and "
                      "[NAME/GROUP] for some of that library's files.",
                      "[%s] is not the name of a library", entry->section);
    }
    g_ptr_array_add(libraries, library_new(entry->section));
    if (!read_library(config, entry, libraries->pdata[libraries->len - 1])) return FALSE;
  }
  EACH (const IniEntry, entry, config->entries) {
    g_autofree char *name = header_name(entry);
    if (name && !read_header(config, entry, name, libraries)) return FALSE;
  }
  if (libraries->len) return TRUE;
  return fault_set(config->error, FAULT_CONFIG,
                   "Add a [NAME] section, or delete it and run `opkiln init`.",
                   "%s lists no library", config->path);
}

gboolean config_parse(const char *path, const char *bytes, size_t size, GPtrArray *libraries,
                      GError **error) {
  g_autoptr(GPtrArray) entries = ini_parse(path, bytes, size, error);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(Strings) headers = strings_new();
  g_autoptr(GPtrArray) listed = library_list_new();
  Config config = {
      .path = path, .folder = folder, .entries = entries, .headers = headers, .error = error};
  if (!entries || !check_format(&config) || !read_sections(&config, listed)) return FALSE;
  while (listed->len) g_ptr_array_add(libraries, g_ptr_array_steal_index(listed, 0));
  return TRUE;
}

gboolean config_read(const char *path, GPtrArray *libraries, GError **error) {
  size_t size;
  g_autofree char *bytes = files_read(path, &size, error);
  return bytes && config_parse(path, bytes, size, libraries, error);
}
