#include "ops/project/ini.h"
#include "ops/project/naming.h"
#include "ops/project/outline.h"
#include "ops/project/scripts.h"
#include "ops/project/template.h"
#include "ops/split/lexer.h"

#define ASSERT_LIST(list, expected)                    \
  do {                                                 \
    g_autofree char *joined = strings_join(list, "|"); \
    g_assert_cmpstr(joined, ==, expected);             \
  } while (0)

static void test_partner_names(void) {
  g_autoptr(Strings) names = strings_split(
      "ball_query.cc ball_query.cu.cc tf_ball_query_g.cu ball_query_cuda.cu BallQueryKernel.cu "
      "ball_query_op_gpu.cu.cc libball_query.so _ball_query_ops.so tf_ball_query_so.so",
      " ");
  EACH (const char, name, names) {
    g_autofree char *core = naming_core(name);
    g_assert_cmpstr(core, ==, "ballquery");
  }
  g_autofree char *bare = naming_core("kernel.cu");
  g_assert_cmpstr(bare, ==, "kernel");
  g_autofree char *source = naming_core("library.cc");
  g_assert_cmpstr(source, ==, "library");
}

static Outline *outline_of(const char *text) {
  g_autoptr(GStringChunk) pool = g_string_chunk_new(256);
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), "op.cc", pool);
  return outline_read(tokens);
}

static void assert_keys(const GPtrArray *symbols, const char *expected) {
  g_autoptr(Strings) keys = strings_new();
  EACH (const Symbol, symbol, symbols) strings_add(keys, symbol->key);
  ASSERT_LIST(keys, expected);
}

static void test_symbols(void) {
  g_autoptr(Outline) outline = outline_of(
      "void launch(const float *in, int n = 3);\n"
      "extern \"C\" { int count(unsigned int); }\n"
      "extern int table[4];\n"
      "static void a() {} inline void b() {} namespace { void c() {} }\n"
      "CHECK_SOMETHING(x)\n"
      "template <class T> struct Gap<Gpu, T> { void operator()(T *p) { go(p); } };\n"
      "template struct Gap<Gpu, float>;\n"
      "__global__ void __launch_bounds__(64) fill(float *__restrict__ out) {}\n"
      "#define MAKE(T) template class Box<T>;\n");
  assert_keys(outline->needs, "launch(float*,int)|count(int)|table");
  assert_keys(outline->defines, "Box<T>|Gap<Gpu,float>|fill(float*)");
  g_assert_false(outline->has_main);
}

// What a skim may hold and preprocessed code does not: unknown macros and unpaired brackets.
static const struct {
  const char *source;           // the text of op.cc
  const char *defines, *needs;  // the keys of its symbols
} kSkims[] = {
    {"API Status *make(int n) { return 0; }", "make(int)", ""},
    {"API ns::Status run(int n) LOCKS(mutex);", "", "run(int)"},
    {"RESULT(int) count() {}  void BOUNDS(64) fill() {}", "count()|fill()", ""},
    {"API extern float *RESTRICT table; Pair pair __align__(16);", "pair", "table"},
    {"class API Box : public BASE(Box) { void f() const; };", "", "Box"},
    {"struct ALIGNED(8) Box { METHODS(Box); };  struct Whole { void f() {} };", "", "Box"},
    {"API Box::Box() : n(1) {}", "Box::Box()|Box()", ""},
    {"DEFINE(float) DEFINE(int); void f() {}", "f()", ""},
    {"namespace a { CALL_float(X) CALL_half(X) } void f() {}", "f()", ""},
    {"REGISTER(\"a\").With([] { return 1; }); TEST(a, b) { g(); } void f() {}", "f()", ""},
    {"BEGIN namespace { void hidden() {} } BEGIN extern \"C\" { void f() {} }", "f()", ""},
    {"BEGIN_NAMESPACE void f() {} } void g() {}", "f()|g()", ""},
    {"namespace a VISIBLE(default) { void f() {} void g() {", "f()|g()", ""},
    {"template void f<1 << 2>(int *); extern template struct S<int>;", "f<1<<2>(int*)", "S"},
    {"#define MAKE(T) template struct a::S<T>; extern template struct U<T>", "S<T>", "U"},
    {"template <class T> using Alias = T; typedef int Number;", "", ""},
};

static void test_skims(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(kSkims); i++) {
    g_test_message("%s", kSkims[i].source);
    g_autoptr(Outline) outline = outline_of(kSkims[i].source);
    assert_keys(outline->defines, kSkims[i].defines);
    assert_keys(outline->needs, kSkims[i].needs);
  }
}

static void test_registrations(void) {
  g_autoptr(Outline) outline = outline_of(
      "// REGISTER_OP(\"Comment\")\n"
      "#define MY_OP(name) REGISTER_OP(name).Input(\"x: T\")\n"
      "#define MY_KERNEL(N, T) REGISTER_KERNEL_BUILDER(Name(#N).Device(DEVICE_CPU), N##Op<T>)\n"
      "REGISTER_OP(\"Plain\"); MY_OP(\"Wrapped\");\n"
      "REGISTER_KERNEL_BUILDER(::tensorflow::register_kernel::Name(\"Plain\"), K);\n"
      "MY_KERNEL(Hidden, float);\n");
  ASSERT_LIST(outline->ops, "Plain|Wrapped");
  ASSERT_LIST(outline->kernels, "Plain");
  g_assert_true(strings_has(outline->guesses, "Hidden"));
}

static void test_script_names(void) {
  g_autoptr(Strings) names = scripts_library_names(
      "CMakeLists.txt",
      "CUDA_ADD_LIBRARY( all_ops SHARED a.cu) add_library(core STATIC b.cc) 'out/libtwo.so' "
      "'%s_op.so' '{}.so' $(N)_so.so -l:libtensorflow_framework.so /x/libcudart.so.9 list.sort()");
  ASSERT_LIST(names, "all_ops|two");
}

static void test_template(void) {
  g_autoptr(TextMap) variables = map_new();
  map_put(variables, "ON", "yes");
  map_put(variables, "OFF", "OFF");
  map_put(variables, "V", "1.2");
  g_autoptr(Strings) automatic = strings_new();
  g_autoptr(Strings) unset = strings_new();
  g_autofree char *text = template_render(
      "#cmakedefine ON @V@\r\n# cmakedefine01 OFF\n#undef V\n#define S \"${V} a@b\"\n"
      "#cmakedefine MY_WITH_CUDA\n#cmakedefine NO_CUDA\n#cmakedefine CUDA_FAST_MATH",
      variables, automatic, unset);
  g_assert_cmpstr(text, ==,
                  "#define ON 1.2\n#define OFF 0\n#define V 1.2\n#define S \"1.2 a@b\"\n"
                  "#if GOOGLE_CUDA\n#define MY_WITH_CUDA 1\n#endif\n"
                  "// no NO_CUDA\n// no CUDA_FAST_MATH\n");
  ASSERT_LIST(automatic, "MY_WITH_CUDA");
  ASSERT_LIST(unset, "NO_CUDA|CUDA_FAST_MATH");
}

static void test_ini_lists(void) {
  const char *text = "[a]\nk = x, \"y z\";F(a, b)=1 # note\n\n  S=\"p # q\" \\\n\tlast\nm: 1";
  g_autoptr(GPtrArray) entries = ini_parse("f", text, strlen(text), NULL);
  g_assert_cmpint(entries->len, ==, 3);
  g_autoptr(Strings) items = ini_list("f", entries->pdata[1], NULL);
  ASSERT_LIST(items, "x|y z|F(a, b)=1|S=\"p # q\"|last");
  g_assert_cmpint(((IniEntry *)entries->pdata[2])->line, ==, 6);
}

static void test_ini_quoting(void) {
  g_autoptr(Strings) items =
      strings_split("a.cc|a b|a #b|a,b;c|it's|(open|[x]|say \"a\"|1\" #2", "|");
  EACH (const char, item, items) {
    g_autofree char *quoted = ini_quote(item);
    g_autofree char *text = g_strdup_printf("[a]\nk =\n  %s\n  end\n", quoted);
    g_autoptr(GPtrArray) entries = ini_parse("f", text, strlen(text), NULL);
    g_autoptr(Strings) read = ini_list("f", entries->pdata[1], NULL);
    g_assert_cmpint(read->len, ==, 2);
    g_assert_cmpstr(read->pdata[0], ==, item);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/project/partner-names", test_partner_names);
  g_test_add_func("/project/symbols", test_symbols);
  g_test_add_func("/project/skims", test_skims);
  g_test_add_func("/project/registrations", test_registrations);
  g_test_add_func("/project/script-names", test_script_names);
  g_test_add_func("/project/template", test_template);
  g_test_add_func("/project/ini-lists", test_ini_lists);
  g_test_add_func("/project/ini-quoting", test_ini_quoting);
  return g_test_run();
}
