// A project of empty sources in a temporary folder, for the readers of build files.
#pragma once

#include <ftw.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/files.h"
#include "ops/targets/targets.h"

static void project_put(const char *root, const char *name, const char *bytes, size_t size) {
  g_autofree char *path = g_build_filename(root, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(
      g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// The root's name has bytes that each language would split or expand.
static char *project_new(void) {
  g_autofree char *made = g_dir_make_tmp("opkiln tf $#(a):XXXXXX", NULL);
  g_assert_nonnull(made);
  char *root = path_real(made);
  g_autoptr(Strings) names =
      strings_split("a.cc b.cc k.cu g.cu.cc c.c inc/h.h src/x.cc src/y.cc src/z.cu", " ");
  EACH (const char, name, names) project_put(root, name, "", 0);
  return root;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
  return g_remove(path);
}

static void project_remove(const char *root) {
  g_assert_cmpint(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
}
