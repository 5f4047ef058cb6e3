#include "ops/project/config.h"

#include "base/files.h"
#include "ops/project/ini.h"
#include "ops/project/naming.h"
#include "ops/project/template.h"

#define IDENTIFIER G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define LIBRARY_KEYS                                                                             \
  "sources, exclude, include_dirs, quote_dirs, defines, libraries, library_dirs, fast_math and " \
  "openmp"

typedef struct {
  const char *path;
  char *folder;
  GPtrArray *entries;
  GError **error;
} Config;

// What a library's section says.
typedef struct {
  Strings *sources, *exclude, *include_dirs, *quote_dirs, *defines, *libraries, *library_dirs;
  Strings *device_flags, *host_flags;
} Section;

typedef gboolean (*ReadItem)(const Config *, const IniEntry *, const char *item, Strings *out);

// The paths that an item matches. It may have been typed on Windows or macOS, or saved as Latin-1.
static Strings *match_paths(const Config *config, const char *item) {
  g_autoptr(Strings) spellings = strings_new();
  strings_add(spellings, item);
  g_autofree char *text = g_utf8_validate(item, -1, NULL)
                              ? g_strdup(item)
                              : g_convert(item, -1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
  if (text) {
    g_ptr_array_add(spellings,
                    g_utf8_normalize(g_strdelimit(text, "\\", '/'), -1, G_NORMALIZE_NFC));
    g_ptr_array_add(spellings, g_utf8_normalize(text, -1, G_NORMALIZE_NFD));
  }
  Strings *paths = strings_new();
  EACH (const char, spelling, spellings) {
    if (paths->len || !*spelling) break;
    g_autofree char *plain = path_absolute(config->folder, spelling);
    g_autoptr(Strings) found =
        files_exist(plain, NULL) ? NULL : files_glob(config->folder, spelling);
    if (!found) strings_add(paths, plain);
    EACH (const char, path, found) g_ptr_array_add(paths, path_absolute("/", path));
  }
  strings_sort(paths);
  return paths;
}

static gboolean fail_missing(const Config *config, const IniEntry *entry, const char *item,
                             const char *what) {
  return ini_fail(config->error, config->path, entry->line,
                  "Paths start at the folder of this file. Put a path with spaces in quotes.",
                  "in %s, \"%s\" matches no %s", entry->key, item, what);
}

static gboolean read_files(const Config *config, const IniEntry *entry, const char *item,
                           Strings *out) {
  g_autoptr(Strings) paths = match_paths(config, item);
  gboolean found = FALSE;
  EACH (const char, path, paths) {
    // A pattern that ends in * takes C++ and CUDA alone.
    gboolean by_suffix = naming_is_linkable(path) || words_end(".c " PROTO_SUFFIX, path);
    gboolean wanted = by_suffix ? !words_end("*", item) : words_end(SOURCE_SUFFIXES, path);
    if (wanted) strings_add_once(out, path);
    found |= wanted || words_end(HEADER_SUFFIXES, path);
  }
  return found || fail_missing(config, entry, item, "source file (" LISTED_SUFFIXES ")");
}

static gboolean read_folders(const Config *config, const IniEntry *entry, const char *item,
                             Strings *out) {
  g_autoptr(Strings) paths = match_paths(config, item);
  gboolean found = FALSE;
  EACH (const char, path, paths) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) continue;
    strings_add_once(out, path);
    found = TRUE;
  }
  return found || fail_missing(config, entry, item, "folder");
}

static gboolean read_define(const Config *config, const IniEntry *entry, const char *item,
                            Strings *out) {
  size_t length = strspn(item, IDENTIFIER);
  if (length && !g_ascii_isdigit(*item) && strchr("=(", item[length]) && !strchr(item, '\n')) {
    strings_add(out, item);
    return TRUE;
  }
  return ini_fail(config->error, config->path, entry->line,
                  "Write NAME or NAME=value, without -D and without spaces around the =.",
                  "\"%s\" is not a macro definition", item);
}

static gboolean read_library_name(const Config *config, const IniEntry *entry, const char *item,
                                  Strings *out) {
  if (*item && *item != '-' && !item[strspn(item, IDENTIFIER "+-.:")]) {
    strings_add_once(out, item);
    return TRUE;
  }
  return ini_fail(
      config->error, config->path, entry->line,
      "Write the name as after -l: lz4 for liblz4.so. A library's path goes in sources.",
      "\"%s\" is not the name of a library", item);
}

static const struct {
  const char *key;
  size_t offset;
  ReadItem read;     // for a list
  const char *flag;  // for a switch: what it adds when it is on
} kKeys[] = {
    {"sources", offsetof(Section, sources), read_files},
    {"exclude", offsetof(Section, exclude), read_files},
    {"include_dirs", offsetof(Section, include_dirs), read_folders},
    {"quote_dirs", offsetof(Section, quote_dirs), read_folders},
    {"defines", offsetof(Section, defines), read_define},
    {"libraries", offsetof(Section, libraries), read_library_name},
    {"library_dirs", offsetof(Section, library_dirs), read_folders},
    {"fast_math", offsetof(Section, device_flags), NULL, "--use_fast_math"},
    {"openmp", offsetof(Section, host_flags), NULL, "-fopenmp"},
};

static void settings_clear(Section *settings) {
  for (size_t i = 0; i < G_N_ELEMENTS(kKeys); i++)
    g_ptr_array_unref(G_STRUCT_MEMBER(Strings *, settings, kKeys[i].offset));
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Section, settings_clear)

// A value that is one word, in lower case, without quotes or a comment after a semicolon.
static char *single_word(const IniEntry *entry) {
  g_autofree char *text = g_strndup(entry->value, strcspn(entry->value, ";"));
  return g_ascii_strdown(g_strstrip(g_strdelimit(text, "\"'", ' ')), -1);
}

static gboolean read_switch(const Config *config, const IniEntry *entry, const char *flag,
                            Strings *out) {
  g_autofree char *word = single_word(entry);
  if (words_have("true yes on 1", word))
    strings_add(out, flag);
  else if (!words_have("false no off 0", word))
    return ini_fail(config->error, config->path, entry->line, "Write true or false.",
                    "%s cannot be \"%s\"", entry->key, entry->value);
  return TRUE;
}

static gboolean read_setting(const Config *config, const IniEntry *entry, Section *settings) {
  g_autofree char *key = g_strdelimit(g_ascii_strdown(entry->key, -1), "-", '_');
  for (size_t i = 0; i < G_N_ELEMENTS(kKeys); i++) {
    if (!g_str_equal(kKeys[i].key, key)) continue;
    Strings *out = G_STRUCT_MEMBER(Strings *, settings, kKeys[i].offset);
    if (kKeys[i].flag) return read_switch(config, entry, kKeys[i].flag, out);
    g_autoptr(Strings) items = ini_list(config->path, entry, config->error);
    EACH (const char, item, items)
      if (!kKeys[i].read(config, entry, item, out)) return FALSE;
    return items != NULL;
  }
  return ini_fail(config->error, config->path, entry->line, "A library takes " LIBRARY_KEYS ".",
                  "unknown key %s", entry->key);
}

static gboolean belongs(const IniEntry *entry, const IniEntry *section) {
  return entry->key && g_str_equal(entry->section, section->section);
}

static gboolean read_library(const Config *config, const IniEntry *section,
                             ProjectLibrary *library) {
  g_auto(Section) settings = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(kKeys); i++)
    G_STRUCT_MEMBER(Strings *, &settings, kKeys[i].offset) = strings_new();
  EACH (const IniEntry, entry, config->entries)
    if (belongs(entry, section) && !read_setting(config, entry, &settings)) return FALSE;
  LibrarySpec *spec = library->spec;
  EACH (const char, path, settings.sources) {
    if (strings_has(settings.exclude, path)) continue;
    if (!words_end(LISTED_SUFFIXES, path)) {
      strings_add(spec->link_files, path);
      continue;
    }
    SourceSpec *source = spec_add_source(spec, path);
    strings_add_all(source->includes, settings.include_dirs);
    strings_add_all(source->defines, settings.defines);
    strings_add_all(source->host_flags, settings.host_flags);
    strings_add_all(source->device_flags, settings.device_flags);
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

static gboolean read_header(const Config *config, const IniEntry *section, const char *name,
                            const GPtrArray *libraries) {
  g_autoptr(TextMap) variables = map_new();
  g_autofree char *given = g_strconcat(name, ".in", NULL);
  int line = section->line;
  EACH (const IniEntry, entry, config->entries) {
    if (!belongs(entry, section)) continue;
    if (!g_str_equal(entry->key, "template")) {
      map_put(variables, entry->key, entry->value);
      continue;
    }
    g_autoptr(Strings) items = ini_list(config->path, entry, config->error);
    if (!items) return FALSE;
    g_free(given);
    given = strings_join(items, " ");
    line = entry->line;
  }
  g_autoptr(Strings) paths = match_paths(config, given);
  g_autofree char *text = paths->len == 1 ? files_read(paths->pdata[0], NULL, NULL) : NULL;
  if (!text) {
    return ini_fail(config->error, config->path, line, "Name it: template = config.h.in",
                    "cannot read the template %s", given);
  }
  EACH (const IniEntry, entry, config->entries) {
    if (belongs(entry, section) && map_get(variables, entry->key) && !strstr(text, entry->key))
      return ini_fail(config->error, config->path, entry->line, "Check its spelling.",
                      "%s has no variable %s", given, entry->key);
  }
  g_autofree char *rendered = template_render(text, variables, NULL, NULL);
  g_autofree char *slashed = g_strdelimit(g_strdup(name), "\\", '/');
  g_autofree char *header = path_absolute(config->folder, slashed);
  g_autofree char *folder = g_path_get_dirname(header);
  EACH (ProjectLibrary, library, libraries) {
    map_put(library->spec->generated, header, rendered);
    strings_add_once(library->spec->implied, folder);
    strings_add(library->templates, paths->pdata[0]);
  }
  return TRUE;
}

// The format is checked first: a later one may have keys that this one does not know.
static gboolean check_format(const Config *config) {
  const IniEntry *unknown = NULL;
  EACH (const IniEntry, entry, config->entries) {
    if (!entry->key || g_ascii_strcasecmp(entry->section, "opkiln") != 0) continue;
    g_autofree char *word = single_word(entry);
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

// The PATH of a [header PATH] section's own entry, without quotes; otherwise NULL.
static char *header_name(const IniEntry *entry) {
  if (entry->key || g_ascii_strncasecmp(entry->section, "header ", strlen("header ")) != 0)
    return NULL;
  return g_strstrip(g_strdelimit(g_strdup(entry->section + strlen("header ")), "\"", ' '));
}

static gboolean read_sections(const Config *config, GPtrArray *libraries) {
  EACH (const IniEntry, entry, config->entries) {
    g_autofree char *header = header_name(entry);
    if (entry->key || header || g_ascii_strcasecmp(entry->section, "opkiln") == 0) continue;
    if (!*entry->section || strchr(entry->section, '/')) {
      return ini_fail(config->error, config->path, entry->line,
                      "Sections are [opkiln], [header PATH], and [NAME] for a library.",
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

gboolean config_read(const char *path, GPtrArray *libraries, GError **error) {
  size_t size;
  g_autofree char *bytes = files_read(path, &size, error);
  g_autoptr(GPtrArray) entries = bytes ? ini_parse(path, bytes, size, error) : NULL;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GPtrArray) listed = library_list_new();
  Config config = {path, folder, entries, error};
  if (!entries || !check_format(&config) || !read_sections(&config, listed)) return FALSE;
  while (listed->len) g_ptr_array_add(libraries, g_ptr_array_steal_index(listed, 0));
  return TRUE;
}
