#include "base/files.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void assert_absolute(const char *base, const char *path, const char *expected) {
  g_autofree char *result = path_absolute(base, path);
  g_assert_cmpstr(result, ==, expected);
}

static void test_spellings(void) {
  assert_absolute("/no/such", "b", "/no/such/b");
  assert_absolute("/no/such", "/b//c/", "/b/c");
  assert_absolute("/no/./such/", "./b/.", "/no/such/b");
  assert_absolute("/no/such", "../b", "/no/b");
  assert_absolute("/no/such", "../../../..", "/");
  assert_absolute("/no/such", ".b/..c/...", "/no/such/.b/..c/...");
  assert_absolute("/", "", "/");
}

static void test_links_and_patterns(void) {
  g_autofree char *made = g_dir_make_tmp("files-[*]-XXXXXX", NULL);
  g_autofree char *top = path_real(made);
  g_autofree char *outer = g_build_filename(top, "outer", NULL);
  g_autofree char *inner = g_build_filename(outer, "inner", NULL);
  g_autofree char *link = g_build_filename(top, "link", NULL);
  g_assert_cmpint(g_mkdir_with_parents(inner, 0700), ==, 0);
  g_assert_cmpint(symlink("outer/inner", link), ==, 0);

  assert_absolute(top, "link", link);
  assert_absolute(top, "link/..", outer);
  assert_absolute(link, "../..", top);
  g_autoptr(Strings) found = files_glob(top, "o*");
  g_assert_cmpuint(found->len, ==, 1);
  g_assert_cmpstr(found->pdata[0], ==, outer);

  g_assert_cmpint(g_remove(link) | g_remove(inner) | g_remove(outer) | g_remove(top), ==, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/files/spellings", test_spellings);
  g_test_add_func("/files/links-and-patterns", test_links_and_patterns);
  return g_test_run();
}
