#include "ops/diagnose/surroundings.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/files.h"
#include "ops/source/tree_root.h"

#define MAX_ENTRIES 100000
#define MAX_FOLDER_ENTRIES 3000  // a larger folder holds data
#define MAX_SCRIPT_BYTES (1 << 20)
#define MAX_MENTIONS 500
#define CONTEXT_BYTES 600
#define SKIPPED_FOLDERS \
  "bazel-* CMakeFiles __pycache__ __MACOSX node_modules site-packages dist-packages"
#define MAKE_NAMES "Makefile* makefile* GNUmakefile"
#define BAZEL_NAMES "BUILD BUILD.bazel WORKSPACE* MODULE.bazel .bazelrc"

// How each kind of build file is run, in its own folder.
static const struct {
  const char *suffixes;  // of its path
  const char *command;   // %s is its name
} kRunners[] = {
    {"CMakeLists.txt", "sh -c 'cmake -B build && cmake --build build'"},
    {"setup.py", "python setup.py build_ext --force"},
    {".py", "python %s"},
    {".sh .bash", "bash %s"},
    {"/Makefile /makefile /GNUmakefile", "make -B"},
};

Surroundings *surroundings_new(const Caller *caller, const Snapshot *snapshot) {
  Surroundings *surroundings = g_new(Surroundings, 1);
  *surroundings =
      (Surroundings){.caller = caller,
                     .snapshot = snapshot,
                     .top = tree_project_root(snapshot->root, caller_variable(caller, "HOME"))};
  return surroundings;
}

void surroundings_free(Surroundings *surroundings) {
  g_free(surroundings->top);
  g_clear_pointer(&surroundings->files, g_ptr_array_unref);
  g_free(surroundings);
}

static gboolean is_folder(const struct dirent *entry, const char *path) {
  if (entry->d_type != DT_UNKNOWN) return entry->d_type == DT_DIR;
  return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static void read_folder(const char *folder, Strings *files, Strings *folders) {
  DIR *dir = opendir(folder);
  if (!dir) return;
  for (int count = 0; count < MAX_FOLDER_ENTRIES; count++) {
    const struct dirent *entry = readdir(dir);
    if (!entry) break;
    if (entry->d_name[0] == '.' && !words_have(".gitmodules .bazelrc", entry->d_name)) continue;
    if (words_have(SKIPPED_FOLDERS, entry->d_name)) continue;
    char *path = g_build_filename(folder, entry->d_name, NULL);
    g_ptr_array_add(is_folder(entry, path) ? folders : files, path);
  }
  closedir(dir);
  strings_sort(files);
  strings_sort(folders);
}

const Strings *surroundings_files(Surroundings *surroundings) {
  if (surroundings->files) return surroundings->files;
  surroundings->files = strings_new();
  gboolean shared =
      tree_is_shared(surroundings->top, caller_variable(surroundings->caller, "HOME"));
  g_autoptr(Strings) queue = strings_new();
  strings_add(queue, surroundings->top);
  EACH (const char, folder, queue) {
    if (surroundings->files->len + queue->len > MAX_ENTRIES) break;
    if (files_exist(folder, "pyvenv.cfg") || files_exist(folder, "conda-meta")) continue;
    g_autoptr(Strings) files = strings_new();
    g_autoptr(Strings) folders = strings_new();
    read_folder(folder, files, folders);
    strings_add_all(surroundings->files, files);
    if (!shared) strings_add_all(queue, folders);
  }
  return surroundings->files;
}

const char *surroundings_find(Surroundings *surroundings, const char *tail) {
  g_autofree char *end = g_strconcat("/", tail, NULL);
  const char *root = surroundings->snapshot->root;
  const Strings *files = surroundings_files(surroundings);
  const char *best = NULL;
  EACH (const char, path, files) {
    if (g_str_has_suffix(path, end) &&
        (!best || text_common_length(path, root) > text_common_length(best, root)))
      best = path;
  }
  return best;
}

static gboolean is_document(const char *name) {
  return words_have("README* readme* Readme* INSTALL*", name);
}

gboolean surroundings_is_script(const char *name) {
  return words_have(MAKE_NAMES " " BAZEL_NAMES " CMakeLists.txt meson.build configure.ac", name) ||
         words_end(".cmake .mk .sh .bash .py .bzl .BUILD .in", name) || is_document(name);
}

char *surroundings_read(const char *script) {
  struct stat info;
  if (stat(script, &info) != 0 || info.st_size > MAX_SCRIPT_BYTES) return NULL;
  return files_read(script, NULL, NULL);
}

char *surroundings_shown(const Surroundings *surroundings, const char *path) {
  const char *cwd = surroundings->caller->cwd;
  if (g_str_equal(cwd, path)) return g_strdup(".");
  return path_within(cwd, path) ? path_relative(cwd, path) : g_strdup(path);
}

char *surroundings_quoted(const Surroundings *surroundings, const char *path) {
  g_autoptr(Strings) word = strings_new();
  g_ptr_array_add(word, surroundings_shown(surroundings, path));
  return strings_quote(word);
}

// The highest folder of the project, from `folder` up, that has a CMakeLists.txt; or NULL.
static char *cmake_top(const Surroundings *surroundings, const char *folder) {
  char *top = NULL;
  g_autofree char *at = g_strdup(folder);
  while (path_within(surroundings->top, at) && strrchr(at, '/')) {
    if (files_exist(at, "CMakeLists.txt")) {
      g_free(top);
      top = g_strdup(at);
    }
    *strrchr(at, '/') = '\0';
  }
  return top;
}

char *surroundings_runner(const char *script) {
  for (size_t row = 0; row < G_N_ELEMENTS(kRunners); row++) {
    if (!words_end(kRunners[row].suffixes, script)) continue;
    g_autoptr(Strings) name = strings_new();
    strings_add(name, path_name(script));
    g_autofree char *word = strings_quote(name);
    GString *command = g_string_new(kRunners[row].command);
    g_string_replace(command, "%s", word, 1);
    return g_string_free(command, FALSE);
  }
  return NULL;
}

char *surroundings_record_command(const Surroundings *surroundings, const char *script) {
  const char *name = path_name(script);
  if (words_have(BAZEL_NAMES, name) || words_end(".bzl .BUILD", name)) return NULL;
  g_autofree char *folder = g_path_get_dirname(script);
  g_autofree char *cmake = g_str_equal(name, "CMakeLists.txt") || words_end(".cmake .in", name)
                               ? cmake_top(surroundings, folder)
                               : NULL;
  g_autofree char *command = surroundings_runner(cmake ? "CMakeLists.txt" : script);
  if (!command) return g_strdup("opkiln init -- COMMAND");
  g_autofree char *where = surroundings_quoted(surroundings, cmake ? cmake : folder);
  if (g_str_equal(where, ".")) return g_strconcat("opkiln init -- ", command, NULL);
  return g_strdup_printf("cd %s && opkiln init -- %s", where, command);
}

int surroundings_line_of(const char *text, const char *at) {
  int line = 1;
  for (; text < at; text++) line += *text == '\n';
  return line;
}

static void mention_free(void *data) {
  Mention *mention = data;
  g_free(mention->before);
  g_free(mention->after);
  g_free(mention);
}

static gboolean is_word_character(char c) { return g_ascii_isalnum(c) || c == '_'; }

static gboolean is_comment(const char *text, const char *at) {
  while (at > text && at[-1] != '\n') at--;
  at += strspn(at, " \t");
  return *at == '#' && !words_have("#cmakedefine* #define* #undef*", at);
}

static void add_mentions(const char *script, const char *word, GPtrArray *mentions) {
  g_autofree char *text = surroundings_read(script);
  if (!text) return;
  for (const char *at = strstr(text, word); at && mentions->len < MAX_MENTIONS;
       at = strstr(at + 1, word)) {
    const char *end = at + strlen(word);
    gboolean flag = at - text >= 2 && strncmp(at - 2, "-D", 2) == 0;
    gboolean whole = (flag || at == text || !is_word_character(at[-1])) && !is_word_character(*end);
    if (!whole || is_comment(text, at)) continue;
    size_t context = MIN(at - text, CONTEXT_BYTES);
    Mention *mention = g_new(Mention, 1);
    *mention = (Mention){.script = script,
                         .line = surroundings_line_of(text, at),
                         .before = g_strndup(at - context, context),
                         .after = g_strndup(end, MIN(strcspn(end, "\r\n"), CONTEXT_BYTES))};
    g_ptr_array_add(mentions, mention);
  }
}

// The scripts at or above the sources' folder come first, as the likeliest to build them.
static int rank(const Surroundings *surroundings, const char *script) {
  g_autofree char *folder = g_path_get_dirname(script);
  if (is_document(path_name(script))) return 2;
  const char *root = surroundings->snapshot->root;
  return path_within(folder, root) || path_within(root, folder) ? 0 : 1;
}

GPtrArray *surroundings_mentions(Surroundings *surroundings, const char *word) {
  GPtrArray *mentions = g_ptr_array_new_with_free_func(mention_free);
  const Strings *files = surroundings_files(surroundings);
  for (int turn = 0; turn <= 2 && *word; turn++) {
    EACH (const char, path, files) {
      if (surroundings_is_script(path_name(path)) && rank(surroundings, path) == turn)
        add_mentions(path, word, mentions);
    }
  }
  return mentions;
}
