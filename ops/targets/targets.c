#include "ops/targets/targets.h"

#include "ops/targets/bazel.h"
#include "ops/targets/cmake.h"
#include "ops/targets/draft.h"

typedef struct {
  const char *names, *suffixes;
  void (*read)(Reader *reader);  // NULL for CMake, whose files are read together
} Language;

static const Language kLanguages[] = {
    {"CMakeLists.txt", "", NULL},
    {"BUILD BUILD.bazel", "", bazel_read},
};

static const Language *language_of(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kLanguages); i++)
    if (words_have(kLanguages[i].names, name) || words_end(kLanguages[i].suffixes, name))
      return &kLanguages[i];
  return NULL;
}

gboolean targets_is_script(const char *name) { return language_of(path_name(name)) != NULL; }

static void loose_free(LooseFlags *loose) {
  g_free(loose->script);
  g_ptr_array_unref(loose->defines);
  g_ptr_array_unref(loose->doubtful);
  g_ptr_array_unref(loose->libraries);
  g_free(loose);
}

static void finish(Reader *reader, const char *script) {
  if (!reader->targets->len) {
    draft_loose(reader, script, reader->plain_flags);
    if (reader->compiles || reader->exhausted) strings_add_once(reader->result->unread, script);
  }
  reader_finish(reader);
}

static int by_length(const void *a, const void *b) {
  const char *x = *(const char *const *)a, *y = *(const char *const *)b;
  return strlen(x) == strlen(y) ? strcmp(x, y) : strlen(x) < strlen(y) ? -1 : 1;
}

// Each CMakeLists.txt with none above it is read together with all that are below it.
static void read_cmake(BuildFiles *files, GPtrArray *scripts, const char *root, gboolean gpu) {
  g_ptr_array_sort(scripts, by_length);
  while (scripts->len) {
    Reader *reader = reader_new(root, gpu, files);
    g_autofree char *top = g_path_get_dirname(scripts->pdata[0]);
    Words *group = list_of(reader, g_ptr_array_remove_index(scripts, 0));
    for (guint i = 0; i < scripts->len;) {
      if (path_within(top, scripts->pdata[i]))
        g_ptr_array_add(group, g_ptr_array_remove_index(scripts, i));
      else
        i++;
    }
    cmake_read(reader, group);
    finish(reader, group->pdata[0]);
  }
}

BuildFiles *targets_read(const Strings *scripts, const char *root, gboolean gpu) {
  BuildFiles *files = g_new0(BuildFiles, 1);
  files->targets = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
  files->loose = g_ptr_array_new_with_free_func((GDestroyNotify)loose_free);
  files->unread = strings_new();
  g_autoptr(GPtrArray) cmake = g_ptr_array_new();
  EACH (char, script, scripts) {
    const Language *language = language_of(path_name(script));
    if (language && !language->read) g_ptr_array_add(cmake, script);
    if (!language || !language->read) continue;
    Reader *reader = reader_new(root, gpu, files);
    reader->script = script;
    language->read(reader);
    finish(reader, script);
  }
  read_cmake(files, cmake, root, gpu);
  return files;
}

void targets_free(BuildFiles *files) {
  g_ptr_array_unref(files->targets);
  g_ptr_array_unref(files->loose);
  g_ptr_array_unref(files->unread);
  g_free(files);
}
