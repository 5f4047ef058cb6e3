// config_text and config_parse: any library comes back as it was, and bad groups are errors.
#include "ops/project/config.h"

#include <glib/gstdio.h>

#include "base/files.h"
#include "ops/project/config_text.h"

#define ROUNDS 300

static char *folder;
static const char *const kFiles[] = {"a.cc", "b c.cu", "d.c", "e[1].cpp", "f.C", "lib#1.a", "g.h"};

// Appends up to two of the `choices`, which are separated by |.
static void add_some(GRand *random, Strings *list, const char *choices, gboolean paths) {
  g_autoptr(Strings) items = strings_split(choices, "|");
  for (int count = g_rand_int_range(random, 0, 3); count > 0; count--) {
    const char *item = items->pdata[g_rand_int_range(random, 0, (int)items->len)];
    g_autofree char *text = paths ? path_absolute(folder, item) : g_strdup(item);
    strings_add_once(list, text);
  }
}

static void add_source(GRand *random, LibrarySpec *spec, const char *name) {
  g_autofree char *path = path_absolute(folder, name);
  SourceSpec *source = spec_add_source(spec, path);
  source->cuda = words_end(".cc", name) && g_rand_boolean(random);
  source->cxx = words_end(".c", name) && g_rand_boolean(random);
  add_some(random, source->includes, ".|/usr", TRUE);
  add_some(random, source->forced, "g.h", TRUE);
  add_some(random, source->forced, "climits", FALSE);
  add_some(random, source->defines, "A|B=1, 2|C=\"it's\"|D(x)=x; # y|E='\\n'", FALSE);
  add_some(random, source->host_flags, "-fopenmp|-march=haswell", FALSE);
  add_some(random, source->device_flags, "--use_fast_math|--fmad=false", FALSE);
}

static ProjectLibrary *make_library(GRand *random, const char *name) {
  ProjectLibrary *library = library_new(name);
  LibrarySpec *spec = library->spec;
  for (int file = 0; file < 5; file++) {
    for (int times = g_rand_int_range(random, !file, 4); times > 0; times--)
      add_source(random, spec, kFiles[file]);
  }
  add_some(random, spec->link_files, kFiles[5], TRUE);
  add_some(random, spec->libraries, "z|:libx.so.1", FALSE);
  add_some(random, spec->library_dirs, ".|/usr", TRUE);
  if (g_rand_boolean(random)) {
    g_autofree char *header = path_absolute(folder, "not here/made #1.h");
    map_put(spec->generated, header, "#define S \"it's\" \\\r\n\n [x]\n; y\\\n");
    add_some(random, spec->implied, "not here", TRUE);
  }
  return library;
}

static char *describe(const GPtrArray *libraries) {
  g_autoptr(json_t) specs = json_array();
  EACH (const ProjectLibrary, library, libraries)
    json_array_append_new(specs, schema_write(&kLibrarySpec, library->spec));
  return wire_dump(specs);
}

static gboolean parse(const char *text, GPtrArray *libraries, GError **error) {
  g_autofree char *path = g_build_filename(folder, "opkiln.ini", NULL);
  return config_parse(path, text, strlen(text), libraries, error);
}

static void test_round_trip(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(GPtrArray) libraries = library_list_new();
    g_ptr_array_add(libraries, make_library(random, "one"));
    g_ptr_array_add(libraries, make_library(random, "one more"));
    g_autofree char *before = describe(libraries);
    g_autoptr(Strings) remarks = strings_new();
    g_autofree char *text = config_text(libraries, remarks, folder);
    g_assert_cmpstr(strings_item(remarks, 0), ==, NULL);
    g_autoptr(GPtrArray) read = library_list_new();
    g_assert_true(parse(text, read, NULL));
    g_autofree char *after = describe(read);
    g_assert_cmpstr(after, ==, before);
  }
}

static void test_what_cannot_be_written_is_reported(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GPtrArray) libraries = library_list_new();
  for (int i = 0; i < 3; i++) g_ptr_array_add(libraries, make_library(random, "opkiln"));
  const LibrarySpec *last = ((ProjectLibrary *)libraries->pdata[2])->spec;
  strings_add(((SourceSpec *)last->sources->pdata[0])->host_flags, "-fplugin=x");
  g_autoptr(Strings) remarks = strings_new();
  g_autofree char *text = config_text(libraries, remarks, folder);
  g_assert_nonnull(strstr(remarks->pdata[0], "-fplugin=x"));
  g_autoptr(GPtrArray) read = library_list_new();
  g_assert_true(parse(text, read, NULL));
  g_assert_cmpuint(read->len, ==, 2);
}

static void test_errors(void) {
  static const char *const kCases[][2] = {
      {"host_flags = -fplugin=x.so", ":3: \"-fplugin=x.so\" is not a flag"},
      {"host_flags = -march=native", "is not a flag"},
      {"host_flags = '-mavx -B.'", "is not a flag"},
      {"device_flags = -ccbin=x", "is not a flag"},
      {"forced_includes = absent.h", "matches no file"},
      {"files = a.cc", "unknown key files"},
      {"[y/1]\nfiles = a.cc", ":3: [y/1] is not the name"},
      {"[x/1]\nfiles = d.c", "names none of the sources"},
      {"[x/1]\nfiles = a.cc\nlibraries = z", "unknown key libraries"},
      {"[x/1]\nfiles = a.cc\nlanguage = rust", "language cannot be"},
      {"[x/header h.h]\nlines = a\nN = 1", "no meaning beside lines"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++) {
    g_autofree char *text = g_strconcat("[x]\nsources = a.cc\n", kCases[i][0], NULL);
    g_autoptr(GPtrArray) read = library_list_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(parse(text, read, &error));
    g_assert_nonnull(strstr(error->message, kCases[i][1]));
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  folder = g_dir_make_tmp("opkiln-config-XXXXXX", NULL);
  g_assert_cmpint(g_chdir(folder), ==, 0);
  g_assert_true(g_file_set_contents(".git", "", 0, NULL));
  for (size_t i = 0; i < G_N_ELEMENTS(kFiles); i++)
    g_assert_true(g_file_set_contents(kFiles[i], "", 0, NULL));
  g_test_add_func("/config/round-trip", test_round_trip);
  g_test_add_func("/config/unwritable", test_what_cannot_be_written_is_reported);
  g_test_add_func("/config/errors", test_errors);
  int status = g_test_run();
  for (size_t i = 0; i < G_N_ELEMENTS(kFiles); i++) g_unlink(kFiles[i]);
  g_unlink(".git");
  g_rmdir(folder);
  g_free(folder);
  return status;
}
