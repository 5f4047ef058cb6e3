#include "ops/targets/targets.h"

#include "ops/targets/bazel.h"
#include "ops/targets/cmake.h"
#include "ops/targets/draft.h"
#include "ops/targets/make.h"
#include "ops/targets/module.h"
#include "ops/targets/setup.h"
#include "ops/targets/shell.h"

#define MAX_OPTIONS 8

typedef struct {
  const char *names, *suffixes;
  void (*read)(Reader *reader);  // NULL for CMake, whose files are read together
} Language;

// Within a folder they are read in this order, as the earlier ones may run the later.
static const Language kLanguages[] = {
    {"setup.py build.py compile.py make.py", "", setup_read},
    {"", ".sh .bash", shell_read},
    {"Makefile makefile GNUmakefile", "", make_read},
    {"CMakeLists.txt", "", NULL},
    {"BUILD BUILD.bazel", "", bazel_read},
    {"", ".py", module_read},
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

static gboolean is_same_library(const Target *a, const Target *b) {
  const SourceSpec *first = strings_item(a->spec->sources, 0);
  return g_strcmp0(a->spec->name, b->spec->name) == 0 && first &&
         spec_has_source(b->spec, first->path);
}

// Whether an earlier reading has this library already. A script that ran the file which states it
// knows its settings best. Of two that disagree otherwise, each gets a doubt.
static gboolean is_known(const BuildFiles *files, Target *target, const char *script) {
  EACH (Target, other, files->targets) {
    if (!other->whole || !is_same_library(target, other)) continue;
    gboolean alike = draft_alike(target, other);
    if (g_str_equal(other->script, target->script) &&
        (alike || g_str_equal(target->script, script)))
      return TRUE;
    if (alike || !target->whole) continue;
    draft_doubt(other, "%s makes it too, in another way", script);
    draft_doubt(target, "%s makes it too, in another way", other->script);
  }
  return FALSE;
}

static void finish(Reader *reader, const char *script) {
  if (!reader->targets->len) {
    draft_loose(reader, script, reader->plain_flags);
    if (reader->compiles || reader->exhausted) strings_add_once(reader->result->unread, script);
  }
  for (guint i = reader->targets->len; i-- > 0;)
    if (is_known(reader->result, reader->targets->pdata[i], script))
      draft_free(g_ptr_array_remove_index(reader->targets, i));
  reader_finish(reader);
}

// Outer folders first.
static int by_place(const void *a, const void *b) {
  const char *x = *(const char *const *)a, *y = *(const char *const *)b;
  ptrdiff_t order = (path_name(x) - x) - (path_name(y) - y);
  if (!order) order = language_of(path_name(x)) - language_of(path_name(y));
  return order ? (int)order : strcmp(x, y);
}

static gboolean has_name(const GPtrArray *targets, const char *name) {
  EACH (const Target, target, targets)
    if (g_strcmp0(target->spec->name, name) == 0) return TRUE;
  return FALSE;
}

// Adds the libraries that are made only with an option which is off by default.
static void read_cmake_option(BuildFiles *files, const GPtrArray *scripts, const char *root,
                              gboolean gpu, const char *option) {
  Reader *reader = reader_new(scripts->pdata[0], root, gpu, files);
  cmake_read(reader, scripts, option);
  for (guint i = reader->targets->len; i-- > 0;) {
    Target *target = reader->targets->pdata[i];
    target->option = g_strdup(option);
    if (!target->whole || has_name(files->targets, target->spec->name))
      draft_free(g_ptr_array_remove_index(reader->targets, i));
  }
  reader_finish(reader);
}

// Each CMakeLists.txt with none above it is read together with all that are below it.
static void read_cmake(BuildFiles *files, GPtrArray *scripts, const char *root, gboolean gpu) {
  while (scripts->len) {
    Reader *reader = reader_new(scripts->pdata[0], root, gpu, files);
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    g_ptr_array_add(group, g_ptr_array_remove_index(scripts, 0));
    for (guint i = 0; i < scripts->len;) {
      if (path_within(reader->start, scripts->pdata[i]))
        g_ptr_array_add(group, g_ptr_array_remove_index(scripts, i));
      else
        i++;
    }
    g_autoptr(Strings) options = strings_copy(cmake_read(reader, group, NULL));
    finish(reader, group->pdata[0]);
    // These come last: where two libraries have a file, the first one's flags count.
    for (guint i = 0; i < MIN(options->len, MAX_OPTIONS); i++)
      read_cmake_option(files, group, root, gpu, options->pdata[i]);
  }
}

BuildFiles *targets_read(const Strings *scripts, const char *root, gboolean gpu,
                         const char *model) {
  BuildFiles *files = g_new0(BuildFiles, 1);
  files->model = model;
  files->targets = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
  files->loose = g_ptr_array_new_with_free_func((GDestroyNotify)loose_free);
  files->unread = strings_new();
  g_autoptr(GPtrArray) cmake = g_ptr_array_new();
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  EACH (char, script, scripts)
    if (targets_is_script(script)) g_ptr_array_add(sorted, script);
  g_ptr_array_sort(sorted, by_place);
  EACH (char, script, sorted) {
    const Language *language = language_of(path_name(script));
    if (!language->read) {
      g_ptr_array_add(cmake, script);
      continue;
    }
    Reader *reader = reader_new(script, root, gpu, files);
    language->read(reader);
    finish(reader, script);
  }
  read_cmake(files, cmake, root, gpu);
  EACH (Target, target, files->targets) draft_link(target, files->targets);
  return files;
}

void targets_free(BuildFiles *files) {
  g_ptr_array_unref(files->targets);
  g_ptr_array_unref(files->loose);
  g_ptr_array_unref(files->unread);
  g_free(files);
}
