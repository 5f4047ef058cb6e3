#include "client/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "base/self.h"
#include "base/shim_paths.h"
#include "client/display.h"
#include "client/python/run_files.h"
#include "client/run_folder.h"
#include "client/shim.h"
#include "client/toolkit.h"

// Scripts find CUDA by cutting the path of nvcc at "cuda" or at "bin".
#define TOOLKIT_FOLDER "cuda"
#define SHIM_FOLDER TOOLKIT_FOLDER "/bin"
#define SITE_FOLDER "python/opkiln/_site"  // holds sitecustomize.py
// A library in the cache needs no compiler, so these exist even where the real ones do not.
#define CONSTANT_SHIMS "nvcc g++ c++ gcc"
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

enum { EXIT_USAGE = 2, EXIT_MISSING = 3, EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

// Undoes what an `opkiln run` around this one did to the variables that name compilers.
static void leave_outer_run(void) {
  g_auto(GStrv) restored = shim_paths_restore(environ);
  g_autoptr(Strings) names =
      strings_split(SHIMS_COMPILER_VARIABLES " " SHIMS_TOOLKIT_VARIABLES, " ");
  EACH (const char, name, names) {
    const char *value = g_environ_getenv(restored, name);
    if (value)
      setenv(name, value, TRUE);
    else
      unsetenv(name);
  }
  unsetenv(SHIMS_OFF_VARIABLE);
  unsetenv(SHIMS_NO_NVCC_VARIABLE);
}

// The compiler that a variable names by an absolute path, without its arguments; or NULL.
static char *named_compiler(const char *variable) {
  const char *value = getenv(variable);
  if (!value || *value != '/') return NULL;
  g_autofree char *path =
      g_strndup(value, files_exist(value, NULL) ? strlen(value) : strcspn(value, " "));
  if (strstr(path, "/../") || !files_exist(path, NULL)) return NULL;
  return shim_paths_is_compiler(path_name(path)) ? g_steal_pointer(&path) : NULL;
}

// A shim of a compiler that is not installed would make a build choose it.
static void plan_shims(TextMap *links, const char *self) {
  g_autoptr(Strings) names = strings_split(CONSTANT_SHIMS, " ");
  g_autoptr(Strings) folders = shim_search_path();
  EACH (const char, folder, folders) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
      if (shim_paths_is_compiler(name) && files_exist(folder, name)) strings_add(names, name);
  }
  EACH (const char, name, names) {
    g_autofree char *path = g_build_filename(SHIM_FOLDER, name, NULL);
    map_put(links, path, self);
  }
  g_autoptr(Strings) variables = strings_split(SHIMS_COMPILER_VARIABLES, " ");
  EACH (const char, variable, variables) {
    g_autofree char *compiler = named_compiler(variable);
    g_autofree char *path = compiler ? g_build_filename(&SHIMS_MARK[1], compiler, NULL) : NULL;
    if (path) map_put(links, path, self);
  }
}

// Moves the shims' `links` to a folder of their own, and puts a script in the place of each. A
// file system that runs no scripts still follows links.
static void wrap_shims(TextMap *links, TextMap *files) {
  g_autoptr(TextMap) none = map_new();
  g_autofree char *folder = run_folder_make(links, none);
  struct statvfs mount;
  if (!folder || statvfs(folder, &mount) < 0 || (mount.f_flag & ST_NOEXEC)) return;
  g_autoptr(Strings) names = map_keys(links);
  EACH (const char, name, names) {
    g_autofree char *link = g_build_filename(folder, name, NULL);
    g_autofree char *script = shim_script(link);
    map_put(files, name, script);
  }
  g_hash_table_remove_all(links);
}

static void export_compilers(const char *run_folder) {
  g_autoptr(Strings) variables = strings_split(SHIMS_COMPILER_VARIABLES, " ");
  EACH (const char, variable, variables) {
    g_autofree char *compiler = named_compiler(variable);
    if (!compiler) continue;
    g_autofree char *shim = g_strconcat(run_folder, SHIMS_MARK, getenv(variable), NULL);
    setenv(variable, shim, TRUE);
  }
}

// A variable that names another toolkit than the `real` one is left alone.
static void export_toolkit(const char *run_folder, const Toolkit *real) {
  g_autofree char *toolkit = g_build_filename(run_folder, TOOLKIT_FOLDER, NULL);
  g_autoptr(Strings) variables = strings_split(SHIMS_TOOLKIT_VARIABLES, " ");
  EACH (const char, variable, variables) {
    const char *value = getenv(variable);
    g_autofree char *other = value && files_exist(value, "bin/nvcc") ? path_real(value) : NULL;
    if (other && g_strcmp0(other, real->root) != 0) continue;
    g_autofree char *kept = g_strconcat(SHIMS_OUTER, variable, NULL);
    if (value)
      setenv(kept, value, TRUE);
    else
      unsetenv(kept);
    setenv(variable, toolkit, TRUE);
  }
}

// The shims find the real nvcc on PATH.
static void append_folder_of(const char *nvcc) {
  g_autofree char *found = shim_find_real("nvcc");
  if (found) return;
  g_autofree char *folder = g_canonicalize_filename(nvcc, NULL);
  *strrchr(folder, '/') = '\0';
  g_autofree char *path = g_strconcat(getenv("PATH"), ":", folder, NULL);
  setenv("PATH", path, TRUE);
}

// Puts `first` at the head of a search path, and drops `stale` (which may be NULL) from it.
static void prepend_to_path(const char *name, const char *first, const char *stale,
                            const char *unset) {
  g_auto(GStrv) folders = g_strsplit(getenv(name) ? getenv(name) : unset, ":", -1);
  g_autoptr(GString) path = g_string_new(first);
  for (char **folder = folders; *folder; folder++)
    if (strcmp(*folder, first) != 0 && g_strcmp0(*folder, stale) != 0)
      g_string_append_printf(path, ":%s", *folder);
  setenv(name, path->str, TRUE);
}

static void export_run_folder(const char *run_folder, const char *self) {
  g_autofree char *bin = g_build_filename(run_folder, SHIM_FOLDER, NULL);
  g_autofree char *python = g_build_filename(run_folder, SITE_FOLDER, NULL);
  const char *outer_bin = getenv(SHIMS_VARIABLE);  // of an `opkiln run` around this one
  g_autofree char *outer_python =
      outer_bin ? g_canonicalize_filename("../../" SITE_FOLDER, outer_bin) : NULL;
  prepend_to_path("PATH", bin, outer_bin, DEFAULT_PATH);
  prepend_to_path("PYTHONPATH", python, outer_python, "");
  setenv(SHIMS_VARIABLE, bin, TRUE);
  setenv("OPKILN_EXECUTABLE", self, TRUE);
}

static gboolean enter_run_folder(void) {
  const char *self = self_path();
  if (!self) return FALSE;
  setenv("PATH", DEFAULT_PATH, FALSE);
  leave_outer_run();
  g_autoptr(TextMap) links = map_new();
  g_autoptr(TextMap) files = map_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kRunFiles); i++) {
    g_autofree char *path = g_build_filename("python", kRunFiles[i].name, NULL);
    map_put(files, path, kRunFiles[i].text);
  }
  plan_shims(links, self);
  wrap_shims(links, files);
  g_auto(Toolkit) real = toolkit_find();
  gboolean has_toolkit = toolkit_plan(&real, TOOLKIT_FOLDER, links, files);
  g_autofree char *run_folder = run_folder_make(links, files);
  if (!run_folder) return FALSE;
  export_compilers(run_folder);
  if (has_toolkit) export_toolkit(run_folder, &real);
  if (real.broken) setenv(SHIMS_NO_NVCC_VARIABLE, "1", TRUE);
  if (real.nvcc && !real.broken) append_folder_of(real.nvcc);
  export_run_folder(run_folder, self);
  return TRUE;
}

int run_exec(char **command) {
  if (!enter_run_folder()) {
    fprintf(stderr,
            "opkiln: cannot write the hooks under %s or %s\n"
            "fix: set XDG_CACHE_HOME to a folder of your own that has room\n",
            g_get_user_cache_dir(), g_get_tmp_dir());
    return EXIT_MISSING;
  }
  display_export_terminal();
  execvp(command[0], command);
  int cause = errno;
  fprintf(stderr, "opkiln: cannot run %s: %s\n", command[0], g_strerror(cause));
  if (g_str_has_suffix(command[0], ".py") && files_exist(command[0], NULL))
    fprintf(stderr, "fix: name the interpreter: python %s\n", command[0]);
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
}

// Each flag sets a variable, so that it reaches every process of the command.
static const char *variable_of(const char *flag) {
  static const char *const kFlags[][2] = {{"--no-build", "OPKILN_NO_BUILD"},
                                          {"--tf1", "OPKILN_TF1"},
                                          {"--py2", "OPKILN_PY2"},
                                          {"-q", QUIET_VARIABLE},
                                          {"--quiet", QUIET_VARIABLE}};
  for (size_t i = 0; i < G_N_ELEMENTS(kFlags); i++)
    if (strcmp(flag, kFlags[i][0]) == 0) return kFlags[i][1];
  return NULL;
}

int run_main(int argc, char **argv) {
  int at = 1;
  for (; at < argc && argv[at][0] == '-'; at++) {
    if (strcmp(argv[at], "--") == 0) {
      at++;
      break;
    }
    const char *variable = variable_of(argv[at]);
    if (!variable) {
      fprintf(stderr, "opkiln: run has no option %s\nfix: see `opkiln run --help`\n", argv[at]);
      return EXIT_USAGE;
    }
    setenv(variable, "1", TRUE);
  }
  if (at == argc) {
    fputs("opkiln: run needs a command\nfix: opkiln run -- python train.py\n", stderr);
    return EXIT_USAGE;
  }
  return run_exec(argv + at);
}
