#include "tests/bench/conditionals.h"

#include "ops/diagnose/switches.h"
#include "ops/source/staging.h"
#include "ops/split/device_view.h"
#include "ops/split/host_view.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/framework.h"
#include "ops/tensorflow/stand_ins.h"

#define FIRST_NUMBER 100000  // so that all have as many digits

const char *const kLayoutNames[] = {"sequence", "chain", "nests"};
const char *const kStepNames[] = {"skim", "bridges", "staging", "split", "diagnosis"};

const Body kBodies[] = {
    {"plain", "int f@(int x) { return x + @; }\n"},
    {"one-name", "int wanted(int x) { return x + @; }\n"},
    {"macros", "#undef WIDTH\n#define WIDTH (@ + DEPTH)\nint width@ = WIDTH;\n"},
    {"directives", "#define CHOICE_@ 1\n#define wanted CHOICE_@\n"},
    {"includes", "#include <library/part@.h>\n#include \"tensorflow/core/framework/op.h\"\n"},
    {"questions", "#if __has_include(HEADER_@)\n#endif\n"},
    {"kernels",
     "__global__ void k@(float *y) { *y = @; }\nvoid run@(float *y) { k@<<<1, 1>>>(y); }\n"},
    {"bridges",
     "namespace n@ {\nusing namespace tensorflow;\n"
     "Status f(OpKernelContext *context, StringPiece name@, const Status &status@) {\n"
     "  int64 n = std::max(name@.size(), 1LL);\n"
     "  LOG(INFO) << status@.error_message() << name@.ToString();\n"
     "  cudaThreadSynchronize();\n"
     "  return Status::OK();\n}\n}\n"},
    {"own-names",
     "namespace n@ {\nstruct Status { static Status OK(); };\n"
     "struct Op@ : Base { Status f() { return Status::OK(); } };\n}\n"},
    {"bridged-headers",
     "#include \"tensorflow/core/framework/op.h\"\n#include <thrust/sort.h>\n"
     "void f@() { thrust::reduce(a, b); tensorflow::strings::StrCat(a); }\n"},
    {"devices",
     "void f@(const GPUDevice &d);\nclass Scratch@ : public se::ScratchAllocator {\n"
     "  int64 GetMemoryLimitInBytes(se::Stream *stream) override { return 0; }\n};\n"},
    {NULL},
};

static void add_body(GString *source, const Body *body, int number) {
  for (const char *c = body->text; *c; c++) {
    if (*c == '@')
      g_string_append_printf(source, "%d", number);
    else
      g_string_append_c(source, *c);
  }
}

char *conditionals_source(Layout layout, const Body *body, int blocks) {
  GString *source = g_string_new("#include \"tensorflow/core/framework/op.h\"\n");
  int open = 0;
  for (int i = FIRST_NUMBER; i < FIRST_NUMBER + blocks; i++) {
    gboolean continues = layout == LAYOUT_CHAIN && open;
    g_string_append_printf(source, "#%s defined(FLAG_%d)\n", continues ? "elif" : "if", i);
    open += !continues;
    add_body(source, body, i);
    if (layout == LAYOUT_SEQUENCE || open == NEST_DEPTH || i == FIRST_NUMBER + blocks - 1)
      for (; open > 0; open--) g_string_append(source, "#endif\n");
  }
  return g_string_free(source, FALSE);
}

// Those of a TensorFlow for which every bridge is needed.
static Strings *all_features(void) {
  Strings *features = strings_new();
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++)
    if (row->when && *row->when != '!') strings_add_once(features, row->when);
  return features;
}

// As the preprocessor would give it if it took every branch.
static char *preprocess(const GPtrArray *files) {
  GString *text = g_string_new(NULL);
  const StagedFile *source = files->pdata[1];
  g_autoptr(Strings) lines = strings_split(source->text, "\n");
  EACH (const char, line, lines)
    if (*line != '#' || g_str_has_prefix(line, PROGRAM_MARK))
      g_string_append_printf(text, "%s\n", line);
  return g_string_free(text, FALSE);
}

static void split(const char *text) {
  g_autoptr(Program) program = program_read(text, NULL, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  g_assert(syntax);
  g_free(host_view_render(syntax, &kStandIns, "unit", NULL));
  g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, 1);
  g_autoptr(DeviceView) device = device_view_new(syntax, &kStandIns, NULL, layouts, NULL);
}

// As for an error on the last line, and for one about the name `wanted`.
static void diagnose(const Snapshot *snapshot, const SourceFile *file) {
  g_autoptr(Strings) macros = strings_new();
  int line = (int)tokens_at(file->tokens, (int)file->tokens->len - 3)->line;
  switches_around(snapshot, file, line, EFFECT_ANY, macros);
  g_free(switches_of_name(snapshot, "wanted", macros));
}

typedef struct {
  gint64 (*meter)(void);
  gint64 last;  // the reading at the end of the step before
  gint64 *costs;
} Watch;

static void end_step(Watch *watch, Step step) {
  gint64 now = watch->meter();
  watch->costs[step] += now - watch->last;
  watch->last = now;
}

void conditionals_read(const char *source, gboolean cuda, gint64 (*meter)(void),
                       gint64 costs[STEP_COUNT]) {
  const char *path = cuda ? "/nowhere/op.cu" : "/nowhere/op.cc";
  g_autoptr(Strings) features = all_features();
  SkimOptions options = {.framework = tensorflow_framework(NULL, features, TRUE)};
  Watch watch = {.meter = meter, .last = meter(), .costs = costs};
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  snapshot_generate(snapshot, path, source);
  g_autoptr(Skim) skim = skim_scan(snapshot, path, &options, NULL);
  g_assert(skim);
  end_step(&watch, STEP_SKIM);
  g_autoptr(Staging) staging = staging_new(snapshot, skim, &options, NULL);
  g_assert(staging);
  end_step(&watch, STEP_BRIDGES);
  g_autoptr(GPtrArray) asking = staging_render(staging, STAGE_ASKING, "source.cc", "");
  g_autoptr(GPtrArray) marked = staging_render(staging, STAGE_MARKED, "source.cc", "");
  g_autofree char *text = preprocess(marked);
  end_step(&watch, STEP_STAGING);
  if (skim->cuda) split(text);
  end_step(&watch, STEP_SPLIT);
  diagnose(snapshot, skim->file);
  end_step(&watch, STEP_DIAGNOSIS);
}
