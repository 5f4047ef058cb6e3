#include "client/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "client/python/run_files.h"

// Scripts find CUDA by cutting the path of nvcc at "cuda" or at "bin".
#define SHIM_FOLDER "cuda/bin"

enum { EXIT_USAGE = 2, EXIT_MISSING = 3, EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

static const char *const kShims[] = {"nvcc", "g++", "c++", "gcc", "clang++"};

// What goes into these folders gets run, so nobody else may be able to write there.
static gboolean make_own_folder(const char *path) {
  struct stat info;
  return g_mkdir_with_parents(path, 0700) == 0 && lstat(path, &info) == 0 &&
         S_ISDIR(info.st_mode) && info.st_uid == geteuid() && (info.st_mode & 022) == 0;
}

static gboolean place_file(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *present = NULL;
  if (g_file_get_contents(path, &present, NULL, NULL) && strcmp(present, text) == 0) return TRUE;
  return make_own_folder(parent) && g_file_set_contents(path, text, -1, NULL);
}

static gboolean place_link(const char *folder, const char *name, const char *target) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (symlink(target, path) == 0) return TRUE;
  g_autofree char *present = g_file_read_link(path, NULL);
  return g_strcmp0(present, target) == 0;
}

// Each step is atomic and gives the same result whoever takes it, so commands may start together.
static gboolean fill_run_folder(const char *run_folder, const char *self) {
  g_autofree char *python = g_build_filename(run_folder, "python", NULL);
  g_autofree char *bin = g_build_filename(run_folder, SHIM_FOLDER, NULL);
  gboolean ok = make_own_folder(bin);
  for (size_t i = 0; ok && i < G_N_ELEMENTS(kRunFiles); i++)
    ok = place_file(python, kRunFiles[i].name, kRunFiles[i].text);
  for (size_t i = 0; ok && i < G_N_ELEMENTS(kShims); i++) ok = place_link(bin, kShims[i], self);
  return ok;
}

// The folder with the shims and python/ for this program, or NULL. It outlives the command, and
// the home folder comes first since a job's other nodes see it too. It is not in the build cache,
// which may be read-only or shared with other users.
static char *prepare_run_folder(const char *self) {
  g_autofree char *identity = g_strconcat(RUN_FILES_ID, self, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
  g_autoptr(Strings) parents = strings_new();
  strings_printf(parents, "%s/opkiln-run", g_get_user_cache_dir());
  strings_printf(parents, "%s/opkiln-run-%u", g_get_tmp_dir(), geteuid());
  strings_printf(parents, "/tmp/opkiln-run-%u", geteuid());
  EACH (char, parent, parents) {
    if (parent[0] != '/' || strchr(parent, ':') || !make_own_folder(parent)) continue;
    g_autofree char *run_folder = g_strdup_printf("%s/%.16s", parent, digest);
    if (fill_run_folder(run_folder, self)) return g_steal_pointer(&run_folder);
  }
  return NULL;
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
  g_autofree char *python = g_build_filename(run_folder, "python", NULL);
  const char *outer_bin = getenv("OPKILN_STAND_INS");  // of an `opkiln run` around this one
  g_autofree char *outer_python =
      outer_bin ? g_canonicalize_filename("../../python", outer_bin) : NULL;
  prepend_to_path("PATH", bin, outer_bin, "/usr/local/bin:/usr/bin:/bin");
  prepend_to_path("PYTHONPATH", python, outer_python, "");
  setenv("OPKILN_STAND_INS", bin, TRUE);
  setenv("OPKILN_EXECUTABLE", self, TRUE);
}

int run_main(int argc, char **argv) {
  int at = 1;
  for (; at < argc && argv[at][0] == '-'; at++) {
    if (strcmp(argv[at], "--") == 0) {
      at++;
      break;
    }
    if (strcmp(argv[at], "--no-build") != 0) {
      fprintf(stderr, "opkiln: run has no option %s\nfix: see `opkiln run --help`\n", argv[at]);
      return EXIT_USAGE;
    }
    setenv("OPKILN_NO_BUILD", "1", TRUE);
  }
  if (at == argc) {
    fputs("opkiln: run needs a command\nfix: opkiln run -- python train.py\n", stderr);
    return EXIT_USAGE;
  }

  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *run_folder = self ? prepare_run_folder(self) : NULL;
  if (!run_folder) {
    fprintf(stderr,
            "opkiln: cannot write the hooks under %s or %s\n"
            "fix: set XDG_CACHE_HOME to a folder of your own that has room\n",
            g_get_user_cache_dir(), g_get_tmp_dir());
    return EXIT_MISSING;
  }
  export_run_folder(run_folder, self);
  execvp(argv[at], argv + at);
  int cause = errno;
  fprintf(stderr, "opkiln: cannot run %s: %s\n", argv[at], g_strerror(cause));
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
}
