#include "ops/targets/call.h"

#include "ops/shim/deferred.h"

static CompilerCall *parse(const char *line) {
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  g_autoptr(Strings) arguments = strings_new();
  for (char **word = words; *word; word++) strings_add(arguments, *word);
  return call_parse(arguments);
}

#define ASSERT_LIST(list, expected)                    \
  do {                                                 \
    g_autofree char *joined = strings_join(list, "|"); \
    g_assert_cmpstr(joined, ==, expected);             \
  } while (0)

static void test_old_compile(void) {
  g_autoptr(CompilerCall) call = parse(
      "nvcc -std=c++11 -c -o k.o k.cc -I inc -D GOOGLE_CUDA=1 -DN=4 -x cu -Xcompiler -fPIC -O2 "
      "-gencode arch=compute_35,code=sm_35 -arch=sm_35 -lineinfo --expt-relaxed-constexpr");
  g_assert_cmpint(call->mode, ==, CALL_COMPILE);
  g_assert_cmpstr(call->output, ==, "k.o");
  g_assert_true(call->position_independent && call->names_tensorflow);
  ASSERT_LIST(call->cuda_sources, "k.cc");
  ASSERT_LIST(call->includes, "inc");
  ASSERT_LIST(call->defines, "N=4");
  ASSERT_LIST(call->stale, "-std=c++11|-gencode arch=compute_35,code=sm_35|-arch=sm_35");
  ASSERT_LIST(call->libraries, "");
  ASSERT_LIST(call->inputs, "");
  ASSERT_LIST(call->unknown, "");
}

static void test_debug_info(void) {
  static const struct {
    const char *line;
    DebugInfo expected;
  } kCases[] = {
      {"nvcc -c k.cu -lineinfo", DEBUG_INFO_LINES},
      {"nvcc -c k.cu --generate-line-info", DEBUG_INFO_LINES},
      {"nvcc -c k.cu -G -lineinfo", DEBUG_INFO_FULL},
      {"nvcc -c k.cu --device-debug -dopt on", DEBUG_INFO_FULL},
      {"nvcc -c k.cu -g -Xcompiler -G", DEBUG_INFO_NONE},
      {"g++ -c k.cc -g -lineinfo", DEBUG_INFO_NONE},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++) {
    g_autoptr(CompilerCall) call = parse(kCases[i].line);
    g_assert_cmpint(call->debug_info, ==, kCases[i].expected);
    ASSERT_LIST(call->libraries, "");
    ASSERT_LIST(call->inputs, "");
  }
}

static void test_long_spellings(void) {
  g_autoptr(CompilerCall) call = parse(
      "nvcc k.cu --shared --output-file=k.so --include-path a,b --define-macro A=1,B=f(1\\\\,2) "
      "--compiler-options '-fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -Ic' --keep --keep-dir t "
      "--linker-options '-Ld -l:libtensorflow_framework.so.2 -rpath e -lz'");
  g_assert_cmpint(call->mode, ==, CALL_SHARED);
  g_assert_cmpstr(call->output, ==, "k.so");
  ASSERT_LIST(call->includes, "a|b|c");
  ASSERT_LIST(call->defines, "A=1|B=f(1,2)");
  ASSERT_LIST(call->library_dirs, "d");
  ASSERT_LIST(call->libraries, "z");
  ASSERT_LIST(call->inputs, "");
  ASSERT_LIST(call->stale, "-D_GLIBCXX_USE_CXX11_ABI=0");
}

static void test_numerics_are_kept(void) {
  g_autoptr(CompilerCall) call = parse(
      "nvcc -c k.cu -use_fast_math -ftz=false --fmad false -prec-div=true -maxrregcount 64 "
      "-Xcompiler ',\"-Ofast\",\"-fopenmp\"' --compiler-options \"'-mfma'\" "
      "-Xcompiler=-march=native");
  ASSERT_LIST(call->device_flags,
              "--use_fast_math|--ftz=false|--fmad=false|--prec-div=true|--maxrregcount=64");
  ASSERT_LIST(call->host_flags, "-ffast-math|-fopenmp|-mfma");
  ASSERT_LIST(call->stale, "-march=native");
}

static void test_host_link(void) {
  g_autoptr(CompilerCall) call = parse(
      "g++ -shared op.cpp k.cu.o libk.a -oop.so -isystem s -DA=1,2 -DB -UB -DS=\\\"x\\\" -lcudart "
      "-Xlinker -rpath -Xlinker r -Wl,--as-needed,-lpng -undefined dynamic_lookup -fplugin=x.so");
  g_assert_cmpstr(call->output, ==, "op.so");
  ASSERT_LIST(call->sources, "op.cpp");
  ASSERT_LIST(call->inputs, "k.cu.o|libk.a");
  ASSERT_LIST(call->includes, "s");
  ASSERT_LIST(call->defines, "A=1,2|S=\"x\"");
  ASSERT_LIST(call->libraries, "png");
  ASSERT_LIST(call->host_flags, "");
  ASSERT_LIST(call->unknown, "-fplugin=x.so");
}

static void test_modes(void) {
  static const struct {
    const char *line;
    CallMode mode;
  } cases[] = {
      {"g++ a.cc", CALL_PROGRAM},          {"g++ -c -shared a.cc", CALL_COMPILE},
      {"nvcc -dc a.cu", CALL_COMPILE},     {"nvcc a.cu --preprocess", CALL_PREPROCESS},
      {"nvcc -M a.cu", CALL_DEPEND},       {"nvcc -dlink a.o", CALL_DEVICE_LINK},
      {"nvcc -ptx a.cu", CALL_OTHER},      {"g++ --version", CALL_OTHER},
      {"/x/nvcc --version", CALL_VERSION}, {"g++ -MMD -MF d -c a.cc", CALL_COMPILE},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(CompilerCall) call = parse(cases[i].line);
    g_assert_cmpint(call->mode, ==, cases[i].mode);
  }
}

static void test_missing_value(void) {
  g_autoptr(CompilerCall) call = parse("nvcc -c a.cu -I");
  g_assert_cmpstr(call->incomplete, ==, "-I");
}

// `-I $UNSET -D X` is what a script with a failed lookup runs.
static void test_empty_folder_variable(void) {
  g_autoptr(CompilerCall) call = parse("g++ -I -shared -L -lz -I -DX=1 a.cc");
  g_assert_cmpint(call->mode, ==, CALL_SHARED);
  ASSERT_LIST(call->includes, "");
  ASSERT_LIST(call->libraries, "z");
  ASSERT_LIST(call->defines, "X=1");
}

static void test_deferred_round_trip(void) {
  g_autoptr(DeferredObject) object = deferred_new();
  object->spec = spec_named("");
  strings_add(object->argv, "nvcc");
  object->cwd = g_strdup("/a*/caf\xe9\n");
  g_autofree char *text = deferred_text(object);
  g_assert_true(g_str_has_prefix(strstr(text, "*/"), "*/\nASSERT("));
  g_autoptr(DeferredObject) read = deferred_parse(text, strlen(text));
  g_assert_cmpstr(read->cwd, ==, object->cwd);
  g_assert_true(strings_equal(read->argv, object->argv));
  g_assert_null(deferred_parse(text, 50));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/call/old-compile", test_old_compile);
  g_test_add_func("/call/debug-info", test_debug_info);
  g_test_add_func("/call/long-spellings", test_long_spellings);
  g_test_add_func("/call/numerics-are-kept", test_numerics_are_kept);
  g_test_add_func("/call/host-link", test_host_link);
  g_test_add_func("/call/modes", test_modes);
  g_test_add_func("/call/missing-value", test_missing_value);
  g_test_add_func("/call/empty-folder-variable", test_empty_folder_variable);
  g_test_add_func("/call/deferred-round-trip", test_deferred_round_trip);
  return g_test_run();
}
