// What is known of the compilers that the shims stand for.
#include "base/files.h"
#include "base/shim_paths.h"
#include "ops/shim/shim_private.h"
#include "ops/tensorflow/conventions.h"

#define PROJECT_MARKS ".git CMakeLists.txt Makefile setup.py"
#define MAX_ANCESTORS 4
#define PROJECT_DEPTH 4

char *real_compiler_find(const Caller *caller, const char *name) {
  if (g_str_equal(name, "nvcc") && caller_variable(caller, SHIMS_NO_NVCC_VARIABLE)) return NULL;
  return caller_program(caller, name);
}

gboolean real_compiler_exists(const Shim *shim) {
  g_autofree char *real = real_compiler_find(shim->caller, shim->arguments->pdata[0]);
  return real != NULL;
}

// Looks in `depth` levels of folders.
static gboolean holds_op(const char *folder, int depth) {
  g_autoptr(GString) pattern = g_string_new("*.[ch]*");
  for (; depth > 0; depth--, g_string_prepend(pattern, "*/")) {
    g_autoptr(Strings) paths = files_glob(folder, pattern->str);
    EACH (const char, path, paths) {
      if (words_end(SOURCE_SUFFIXES " .h", path) &&
          files_mention(path, NULL, TENSORFLOW_OP_HEADER_PREFIX))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean real_compiler_is_beside_op(const Shim *shim) {
  EACH (const SourceSpec, source, shim->spec->sources) {
    g_autofree char *folder = g_path_get_dirname(source->path);
    if (holds_op(folder, 1)) return TRUE;
  }
  return FALSE;
}

// The highest folder near the source that is part of a project, or else the source's own.
static char *find_project(const char *source) {
  g_autoptr(Strings) marks = strings_split(PROJECT_MARKS, " ");
  g_autoptr(Strings) folders = strings_new();
  g_ptr_array_add(folders, g_path_get_dirname(source));
  const char *project = folders->pdata[0];
  EACH (const char, folder, folders) {
    EACH (const char, mark, marks)
      if (files_exist(folder, mark)) project = folder;
    if (folders->len < MAX_ANCESTORS && !files_exist(folder, ".git"))
      g_ptr_array_add(folders, g_path_get_dirname(folder));
  }
  return g_strdup(project);
}

gboolean real_compiler_refuses(const Shim *shim) {
  const SourceSpec *source = strings_item(shim->spec->sources, 0);
  char *real = shim->call->nvcc && source
                   ? real_compiler_find(shim->caller, shim->arguments->pdata[0])
                   : NULL;
  if (!real) return FALSE;
  g_autoptr(Strings) argv = strings_copy(shim->arguments);
  g_free(argv->pdata[0]);
  argv->pdata[0] = real;
  strings_add(argv, "--dryrun");
  // -ccbin may name a shim, which nvcc runs even so.
  g_auto(GStrv) env = g_environ_setenv(g_strdupv(shim->caller->env), SHIMS_OFF_VARIABLE, "1", TRUE);
  Caller caller = *shim->caller;
  caller.env = env;
  g_auto(ProcessResult) result = {0};
  if (!caller_ask(&caller, argv, &result, NULL) || result.status == 0) return FALSE;
  g_autofree char *project = find_project(source->path);
  return holds_op(project, PROJECT_DEPTH);
}

void real_compiler_add_host(const Shim *shim, Strings *command) {
  const char *named = caller_variable(shim->caller, "CXX");
  if (named && files_exist(named, NULL))
    strings_add(command, named);
  else
    strings_add_words(command, named ? named : "g++");
}

char *real_compiler_toolkit(const Shim *shim) {
  const char *shims = caller_variable(shim->caller, SHIMS_VARIABLE);
  return shims ? g_path_get_dirname(shims) : NULL;
}
