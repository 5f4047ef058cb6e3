#include "ops/project/tree.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/files.h"
#include "ops/project/naming.h"

#define QUICK_ENTRIES 30000
#define QUICK_FOLDER_ENTRIES 3000  // a larger folder holds data

#define SKIPPED_NAMES                                                                \
  "build _build cmake-build-* bazel-* CMakeFiles __pycache__ __MACOSX node_modules " \
  "site-packages dist-packages"
#define ENVIRONMENT_MARKS "pyvenv.cfg conda-meta"
#define SCRIPT_NAMES "Makefile makefile GNUmakefile CMakeLists.txt"

int tree_nearness(const char *a, const char *b) {
  int shared = 0;
  for (; *a && *a == *b; a++, b++) shared += *a == '/';
  return shared;
}

static Strings *list_for(Tree *tree, const char *name) {
  if (words_end(SOURCE_SUFFIXES, name)) return tree->sources;
  if (words_end(HEADER_SUFFIXES, name)) return tree->headers;
  if (words_end(TEMPLATE_SUFFIXES, name)) return tree->templates;
  if (words_end(".py .sh", name) || words_have(SCRIPT_NAMES, name)) return tree->scripts;
  return NULL;
}

// Reads at most `limit` entries into `files` and `folders`, and returns how many it read.
static int read_folder(Tree *tree, const char *folder, int limit, Strings *files,
                       Strings *folders) {
  DIR *dir = opendir(folder);
  if (!dir) return 0;
  int count = 0;
  for (; count < limit; count++) {
    const struct dirent *entry = readdir(dir);
    if (!entry) break;
    const char *name = entry->d_name;
    if (name[0] == '.') continue;
    gboolean wanted = list_for(tree, name) || words_have(CONFIG_NAME " " ENVIRONMENT_MARKS, name);
    gboolean is_folder = entry->d_type == DT_DIR;
    if (entry->d_type == DT_UNKNOWN) {
      struct stat info;
      g_autofree char *path = g_build_filename(folder, name, NULL);
      is_folder = lstat(path, &info) == 0 && S_ISDIR(info.st_mode);
    }
    if (is_folder && !words_have(ENVIRONMENT_MARKS, name))
      strings_add(folders, name);
    else if (wanted)
      strings_add(files, name);
  }
  closedir(dir);
  strings_sort(files);
  strings_sort(folders);
  return count;
}

static gboolean is_environment(const Strings *files) {
  EACH (const char, name, files)
    if (words_have(ENVIRONMENT_MARKS, name)) return TRUE;
  return FALSE;
}

Tree *tree_walk(const char *root, gboolean quick, const char *home) {
  Tree *tree = g_new0(Tree, 1);
  *tree = (Tree){.root = g_strdup(root),
                 .sources = strings_new(),
                 .headers = strings_new(),
                 .templates = strings_new(),
                 .scripts = strings_new(),
                 .configs = strings_new()};
  gboolean descends = !quick || !tree_is_shared(root, home);
  int budget = quick ? QUICK_ENTRIES : LIMIT_FOLDER_ENTRIES;
  g_autoptr(Strings) queue = strings_new();
  strings_add(queue, root);
  EACH (const char, folder, queue) {
    gboolean top = folder == queue->pdata[0];
    g_autoptr(Strings) files = strings_new();
    g_autoptr(Strings) folders = strings_new();
    int limit = quick && !top ? MIN(budget, QUICK_FOLDER_ENTRIES) : budget;
    int count = read_folder(tree, folder, limit, files, folders);
    budget -= count;
    tree->cut = budget <= 0;
    if (tree->cut && !top) break;
    if (!top && (count == limit || is_environment(files))) continue;
    if (!top && strings_has(files, CONFIG_NAME)) {
      g_ptr_array_add(tree->configs, g_build_filename(folder, CONFIG_NAME, NULL));
      continue;
    }
    EACH (const char, name, files) {
      Strings *list = list_for(tree, name);
      if (list) g_ptr_array_add(list, g_build_filename(folder, name, NULL));
    }
    EACH (const char, name, folders)
      if (descends && !words_have(SKIPPED_NAMES, name))
        g_ptr_array_add(queue, g_build_filename(folder, name, NULL));
  }
  return tree;
}

void tree_free(Tree *tree) {
  g_free(tree->root);
  g_ptr_array_unref(tree->sources);
  g_ptr_array_unref(tree->headers);
  g_ptr_array_unref(tree->templates);
  g_ptr_array_unref(tree->scripts);
  g_ptr_array_unref(tree->configs);
  g_free(tree);
}
