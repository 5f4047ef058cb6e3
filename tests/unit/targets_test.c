// Runs the cases of targets_test.txt, which explains their form.
#include "tests/unit/targets_fixture.h"

typedef struct {
  char *title;
  TextMap *files;  // a path in the project -> its text
  char *expected;
} Case;

static void describe_source(GString *text, const SourceSpec *source, const char *mark) {
  g_autoptr(Strings) flags = strings_copy(source->defines);
  EACH (const char, folder, source->includes)
    if (g_str_has_suffix(folder, "/inc")) strings_add(flags, "-Iinc");
  strings_add_all(flags, source->host_flags);
  strings_add_all(flags, source->device_flags);
  g_autofree char *joined = strings_join(flags, " ");
  g_string_append_printf(text, " %s%s%s", mark, path_name(source->path), source->cuda ? "*" : "");
  if (flags->len) g_string_append_printf(text, "[%s]", joined);
}

static char *describe(const BuildFiles *files, const char *root) {
  GString *text = g_string_new(NULL);
  EACH (const Target, target, files->targets) {
    g_string_append_printf(text, "%s%s:", target->spec->name ? target->spec->name : "?",
                           target->whole ? "" : " in part");
    EACH (const SourceSpec, source, target->spec->sources) describe_source(text, source, "");
    EACH (const SourceSpec, source, target->linked) describe_source(text, source, "+");
    EACH (const char, name, target->spec->libraries) g_string_append_printf(text, " -l%s", name);
    if (target->option) g_string_append_printf(text, " with %s", target->option);
    g_string_append_c(text, '\n');
    EACH (const char, doubt, target->doubts) g_string_append_printf(text, "  %s\n", doubt);
  }
  EACH (const LooseFlags, loose, files->loose) {
    g_string_append(text, "loose:");
    EACH (const char, define, loose->defines) g_string_append_printf(text, " %s", define);
    EACH (const char, name, loose->doubtful) g_string_append_printf(text, " %s?", name);
    g_string_append_c(text, '\n');
  }
  EACH (const char, script, files->unread) g_string_append_printf(text, "unread: %s\n", script);
  g_string_replace(text, root, ".", 0);
  g_string_replace(text, " under a condition that only running the build would decide", " perhaps",
                   0);
  return g_string_free(text, FALSE);
}

// With `windows`, the files are saved with a BOM, CRLF and no last newline.
static char *read_project(const TextMap *texts, gboolean gpu, gboolean windows) {
  g_autofree char *root = project_new();
  g_autoptr(Strings) names = map_keys(texts);
  g_autoptr(Strings) scripts = strings_new();
  EACH (const char, name, names) {
    g_autoptr(GString) text = g_string_new(map_get(texts, name));
    if (windows && text->len) {
      g_string_truncate(text, text->len - 1);
      g_string_replace(text, "\n", "\r\n", 0);
      g_string_prepend(text, "\xEF\xBB\xBF");
    }
    project_put(root, name, text->str, text->len);
    strings_printf(scripts, "%s/%s", root, name);
  }
  g_autoptr(BuildFiles) files = targets_read(scripts, root, gpu, NULL);
  project_remove(root);
  return describe(files, root);
}

static void test_case(const void *data) {
  const Case *one = data;
  for (int windows = 0; windows < 2; windows++) {
    g_autofree char *found = read_project(one->files, !strstr(one->title, "no GPU"), windows);
    g_assert_cmpstr(found, ==, one->expected);
  }
}

static void case_free(void *data) {
  Case *one = data;
  g_free(one->title);
  g_hash_table_unref(one->files);
  g_free(one->expected);
  g_free(one);
}

static void add_cases(const char *path) {
  g_autofree char *text = files_read(path, NULL, NULL);
  g_assert_nonnull(text);
  g_auto(GStrv) cases = g_regex_split_simple("\n*^=== ", text, G_REGEX_MULTILINE, 0);
  for (char **at = cases + 1; *at; at++) {
    g_autofree char *whole = g_strconcat(g_strchomp(*at), "\n", NULL);
    g_auto(GStrv) parts = g_regex_split_simple("^--- (.*)\n", whole, G_REGEX_MULTILINE, 0);
    Case *one = g_new0(Case, 1);
    one->title = g_strchomp(g_strdup(parts[0]));
    one->files = map_new();
    for (char **part = parts + 1; part[0] && part[1]; part += 2) {
      if (g_str_equal(part[0], "gives"))
        one->expected = g_strdup(part[1]);
      else
        map_put(one->files, part[0], part[1]);
    }
    g_autofree char *name = g_strconcat("/targets/", one->title, NULL);
    g_test_add_data_func_full(name, one, test_case, case_free);
  }
}

// Each is a file of `start`, and then `repeated` many times.
static const struct {
  const char *name, *start, *repeated;
} kEndless[] = {
    {"x.sh", "", "$("},
    {"x.sh", "", "( "},
    {"x.sh", "", "a && "},
    {"x.sh", "echo ", "{a,b}"},
    {"x.sh", "A=a\n", "A=$A$A\n"},
    {"x.sh", "f() { f; f; }; f", ""},
    {"x.sh", ". x.sh; sh x.sh", ""},
    {"Makefile", "A = $(A)$(A)\nall:; $(A)", ""},
    {"Makefile", "include Makefile Makefile", ""},
    {"Makefile", "all:; $(MAKE); $(MAKE)", ""},
    {"Makefile", "A := a\n", "A := $A$A\n"},
    {"CMakeLists.txt", "while(1)\nendwhile()", ""},
    {"setup.py", "a = ", "["},
    {"setup.py", "a = 'a'\n", "a = a + a\n"},
};

static void test_endless(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(kEndless); i++) {
    g_autoptr(GString) text = g_string_new(kEndless[i].start);
    for (int n = 0; n < 2000; n++) g_string_append(text, kEndless[i].repeated);
    if (g_str_equal(kEndless[i].repeated, "["))
      for (int n = 0; n < 2000; n++) g_string_append_c(text, ']');
    g_autoptr(TextMap) files = map_new();
    map_put(files, kEndless[i].name, text->str);
    g_autofree char *found = read_project(files, TRUE, FALSE);
    g_autofree char *expected = g_strdup_printf("unread: ./%s\n", kEndless[i].name);
    g_assert_cmpstr(found, ==, expected);
  }
}

static void test_stays_in_root(void) {
  g_autofree char *outside = project_new();
  g_autofree char *root = g_build_filename(outside, "src", NULL);
  project_put(outside, "flags.sh", "F=-DOUTSIDE", strlen("F=-DOUTSIDE"));
  const char *text = "F=\n. ../flags.sh\n. link.sh\ng++ -shared $F x.cc ../*.cc -o x.so";
  project_put(root, "x.sh", text, strlen(text));
  g_autofree char *link = g_build_filename(root, "link.sh", NULL);
  g_assert_cmpint(symlink("../flags.sh", link), ==, 0);
  g_autoptr(Strings) scripts = strings_new();
  strings_printf(scripts, "%s/x.sh", root);
  g_autoptr(BuildFiles) files = targets_read(scripts, root, TRUE, NULL);
  project_remove(outside);
  g_autofree char *found = describe(files, root);
  g_assert_true(g_str_has_prefix(found, "x in part: x.cc\n"));
  const Target *target = files->targets->pdata[0];
  g_assert_cmpint(target->line, ==, 4);
  g_assert_true(strings_equal(target->inputs, scripts));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  g_assert_cmpint(argc, ==, 2);
  add_cases(argv[1]);
  g_test_add_func("/targets/endless", test_endless);
  g_test_add_func("/targets/stays in root", test_stays_in_root);
  return g_test_run();
}
