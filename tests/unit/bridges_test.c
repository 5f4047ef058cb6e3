// The bridges as a function of text. The one argument is bridges_test.txt, which gives its form.
#include "ops/tensorflow/bridges.h"

#include "ops/embedded.h"
#include "ops/source/headers.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/framework.h"

#define TENSORFLOW_LINE "#include <tensorflow/core/framework/op.h>\n"

static char **cases;

// One side of each {{before => after}}.
static char *choose(const char *text, const char *side) {
  g_autoptr(GRegex) edit = g_regex_new("\\{\\{(.*?) => (.*?)\\}\\}", 0, 0, NULL);
  return g_regex_replace(edit, text, -1, 0, side, 0, NULL);
}

static char *without_spaces(const char *text) {
  g_autoptr(Strings) words = strings_split(text, " \n");
  return strings_join(words, "");
}

// Rows add their headers after TensorFlow's. A case need not list them.
static char *without_added_headers(const char *text) {
  g_autoptr(GRegex) added = g_regex_new("(?<=op\\.h>)( ?# ?include ?<[^>]*>)+", 0, 0, NULL);
  return g_regex_replace(added, text, -1, 0, "", 0, NULL);
}

typedef struct {
  Snapshot *snapshot;  // holds the one source
  Skim *skim;          // of that source, with the notes
  Tokens *bridged;     // the result
} Run;

static void run_clear(Run *run) {
  g_array_unref(run->bridged);
  skim_free(run->skim);
  snapshot_free(run->snapshot);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static Run run_on(const char *source, const Strings *features, GHashTable *used) {
  Run run = {.snapshot = snapshot_new("/nowhere")};
  snapshot_generate(run.snapshot, "/nowhere/op.cu", source);
  run.skim = skim_scan(run.snapshot, "/nowhere/op.cu",
                       &(SkimOptions){.framework = tensorflow_framework(NULL, NULL, TRUE)}, NULL);
  g_assert_nonnull(run.skim);
  run.bridged = bridges_apply_recording(run.skim, run.skim->file->tokens, features, used);
  return run;
}

static void check_case(const char *text, GHashTable *used) {
  g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
  g_auto(GStrv) title = g_strsplit(parts[0], " | ", 2);
  g_autoptr(Strings) features = strings_split(title[1] ? title[1] : "", ",");
  g_autofree char *whole = g_strconcat(TENSORFLOW_LINE, parts[1], NULL);
  g_autofree char *source = choose(whole, "\\1");
  g_autofree char *after = choose(whole, "\\2");
  g_auto(Run) run = run_on(source, features, used);
  g_autofree char *spelled = tokens_spell(run.bridged, 0, (int)run.bridged->len);
  g_autofree char *code =
      strstr(after, "<opkiln/") ? g_strdup(spelled) : without_added_headers(spelled);
  g_autofree char *got = without_spaces(code);
  g_autofree char *wanted = without_spaces(after);

  if (g_str_equal(got, wanted)) return;
  g_test_message("%s gave\n%s", title[0], spelled);
  g_test_fail();
}

static void test_cases(void) {
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (char **text = cases + 1; *text; text++) check_case(*text, used);
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++) {
    if (g_hash_table_contains(used, row)) continue;
    g_test_message("no case for %s | %s", row->pattern, row->when ? row->when : "");
    g_test_fail();
  }
}

// Without its adapter, a bridge would turn the user's line into a compile error.
static void test_each_adapter_exists(void) {
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++) {
    if (!(row->flags & BRIDGE_MEMBER)) continue;
    const char *header = embedded_text(row->header ? row->header : "opkiln/bridges.h");
    g_autofree char *definition =
        g_str_has_prefix(row->replacement, "renamed_")
            ? g_strdup_printf("X(%s,", row->replacement + strlen("renamed_"))
            : g_strdup_printf("struct %s ", row->replacement);
    if (strstr(header, definition)) continue;
    g_test_message("the header of its row has no `%s`", definition);
    g_test_fail();
  }
}

static void test_only_live_lines_are_noted(void) {
  g_auto(Run) run = run_on(
      "#if 0\nint a = cudaThreadExit();\n#endif\n"
      "int b = cudaThreadSynchronize();\n",
      NULL, NULL);
  g_autofree char *notes = strings_join(run.skim->bridges, "\n");
  g_assert_cmpstr(notes, ==, "cudaThreadSynchronize at op.cu:4: CUDA 13 removed it");
  int bridged = tokens_find(run.bridged, 0, (int)run.bridged->len, "cudaDeviceReset");
  g_assert_cmpuint(tokens_at(run.bridged, bridged)->line, ==, 2);
  g_assert_true(tokens_at(run.bridged, bridged)->file == run.skim->file->name);
}

static void test_own_headers(void) {
  static const struct {
    const char *spelled, *beside;  // `beside` is another file of the project, or NULL
    gboolean own;
  } kRows[] = {
      {"\"cuda/include/kernels.h\"", NULL, TRUE},
      {"\"cuda/include/cuda_fp16.h\"", "cuda/include/cuda_runtime_api.h", FALSE},
      {"\"cub/mine.cuh\"", NULL, TRUE},
      {"\"cub/util_type.cuh\"", "cub/cub.cuh", FALSE},
      {"\"thrust/engine.h\"", NULL, TRUE},
      {"\"tsl/robin_map.h\"", NULL, TRUE},
      {"\"third_party/eigen3/extras.h\"", NULL, TRUE},
      {"\"third_party/eigen3/Eigen/Core\"", NULL, FALSE},
      {"\"tensorflow/core/util/cuda_tools.h\"", NULL, TRUE},
      {"\"tensorflow/core/kernels/bounds_check.h\"", NULL, TRUE},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kRows); i++) {
    g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
    const char *spelled = kRows[i].spelled;
    g_autofree char *path = g_strdup_printf("/nowhere/%.*s", (int)strlen(spelled) - 2, spelled + 1);
    g_autofree char *beside = g_strconcat("/nowhere/", kRows[i].beside, NULL);
    snapshot_generate(snapshot, "/nowhere/op.cu", "");
    snapshot_generate(snapshot, path, "");
    if (kRows[i].beside) snapshot_generate(snapshot, beside, "");
    const SourceFile *includer = snapshot_read(snapshot, "/nowhere/op.cu", NULL, NULL);
    SkimOptions options = {.framework =
                               tensorflow_framework("/nowhere/tensorflow-include", NULL, FALSE)};
    g_auto(Header) header = headers_find(snapshot, &options, TRUE, includer, spelled);
    g_assert_cmpstr(header.path, ==, kRows[i].own ? path : NULL);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *text = NULL;
  g_assert_true(argc == 2 && g_file_get_contents(argv[1], &text, NULL, NULL));
  g_auto(GStrv) parts = g_strsplit(text, "\n== ", -1);
  cases = parts;
  g_test_add_func("/bridges/cases", test_cases);
  g_test_add_func("/bridges/notes", test_only_live_lines_are_noted);
  g_test_add_func("/bridges/headers", test_own_headers);
  g_test_add_func("/bridges/adapters", test_each_adapter_exists);
  return g_test_run();
}
