// The lexer, the scanner, the bridges and both views, as functions of text alone.
#include "ops/source/bridges.h"
#include "ops/source/device_view.h"
#include "ops/source/host_view.h"
#include "ops/source/lexer.h"
#include "ops/source/streams.h"

typedef enum { HOST, DEVICE } Side;

// A view with its white space removed, or the cause of its failure.
static char *render(const char *source, Side side) {
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  snapshot_generate(snapshot, "/nowhere/op.cu", source);
  snapshot_generate(snapshot, "/nowhere/once.h", "#pragma once\nint from_header;\n");
  snapshot_generate(snapshot, "/nowhere/loop.h", "#include \"loop.h\"\n");
  g_autoptr(GError) error = NULL;
  g_autoptr(Unit) unit = unit_scan(snapshot, "/nowhere/op.cu", &(UnitOptions){.gpu = TRUE}, &error);
  if (!unit) return fault_cause(error);
  Tokens *bridged = bridges_apply(unit, unit->tokens, NULL);
  g_array_unref(unit->tokens);
  unit->tokens = bridged;
  g_autoptr(Skeleton) skeleton = skeleton_new(unit);
  g_autofree char *text = side == HOST ? host_view_render(skeleton, HOST_FOR_GPU, &error)
                                       : device_view_render(skeleton, NULL, "", NULL);
  if (!text) return fault_cause(error);
  g_autoptr(Strings) words = strings_split(text, " \n");
  return strings_join(words, "");
}

static const struct {
  Side side;
  const char *source, *has, *lacks;
} kViews[] = {
    {HOST, "template <class T, int> __global__ void k(T *p, int) { body(); }",
     "Stub<decltype(::opkiln::sig(p,opkiln_p1)),k<T,opkiln_t1>>::call(p,opkiln_p1)", "body"},
    {HOST, "void f() { if (x) ns::k<a<b>><<<g, b>>>(1); }",
     "if(x)::opkiln::configure(g,b)?void():ns::k<a<b>>(1)", "<<<"},
    {HOST, "#define GO(k) k##_gpu<<<1, n>>>\n",
     "#defineGO(k)::opkiln::configure(1,n)?void():k##_gpu", "<<<"},
    {HOST, "template <class T> O &operator<<<T>(O &, T);", "operator<<<T>", "configure"},
    {HOST, "__device__ int f() { return body(); }", "device_only", "body"},
    {HOST, "__host__ __device__ int f() { return body(); }", "body", "device_only"},
    {HOST,
     "#ifdef __CUDA_ARCH__\n#define D __device__\n#else\n#define D\n#endif\nD int f() { body(); }",
     "body", "device_only"},
    {HOST, "__constant__ float a[2], b = 1;", "OPKILN_ENROL_VARIABLE(a);OPKILN_ENROL_VARIABLE(b)",
     NULL},
    {HOST, "extern __shared__ float s[];", "s[]", "ENROL"},
    {HOST, "struct A { void Compute(OpKernelContext *c) override { go(); } };",
     "{OPKILN_SCOPE(c);go", NULL},
    {HOST, "#if GOOGLE_CUDA && !defined(_WIN32)\nyes\n#elif X\nno\n#endif", "yes", "#elif"},
    {HOST, "#if 0\nno\n#elif X\nmaybe\n#else\nother\n#endif", "#ifXmaybe#else", "#elif"},
    {HOST, "#include \"once.h\"\n#include \"./once.h\"\nint after;",
     "from_header;#line1\"once.h\"#endif#line3\"op.cu\"intafter", NULL},
    {HOST, "#define NAME \"once.h\"\n#include NAME\n", "from_header", NULL},
    {HOST, "#if __has_include(\"once.h\")\nyes\n#endif", "yes", "__has_include"},
    {HOST, "#include \"loop.h\"\n", "includes nest more than", NULL},
    {HOST, "\n#if 1\n", "op.cu:2: #if without #endif", NULL},
    {HOST, "void f() { k<<<1, 2>(3); }", "op.cu:1: this kernel launch", NULL},
    {DEVICE,
     "__device__ int used(); __device__ int unused(); int host(); __global__ void k() { used(); }",
     "intused()", "unused"},
    {DEVICE, "struct P { int n; void host() { print(); } }; __global__ void k(P p) {}",
     "structP{intn;};", "print"},
    {DEVICE, "class Op : public OpKernel { Tensor t; enum M { a }; }; __global__ void k(Op::M) {}",
     "classOp{enumM{a};}", "Tensor"},
    {DEVICE,
     "#define TWICE(x) helper(x)\n__device__ int helper(int); __global__ void k() { TWICE(1); }",
     "inthelper", NULL},
    {DEVICE, "REGISTER_OP(\"A\").Input(\"x\");\nTF_CALL_float(R)\n__global__ void k() {}",
     "voidk(){}", "REGISTER"},
    {DEVICE, "using namespace thrust; namespace mine {} using namespace mine;",
     "usingnamespacemine", "thrust"},
};

static void test_views(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(kViews); i++) {
    g_autofree char *text = render(kViews[i].source, kViews[i].side);
    if (strstr(text, kViews[i].has) && !(kViews[i].lacks && strstr(text, kViews[i].lacks)))
      continue;
    g_test_message("%s\ngave %s", kViews[i].source, text);
    g_test_fail();
  }
}

static void test_lexer(void) {
  const char source[] =
      "\xEF\xBB\xBF"
      "a\\\r\nb /* \r */ 1'0e+3 R\"x()\"\n)x\" // \\\n no\n#include <a//b>";
  GStringChunk *pool = g_string_chunk_new(64);
  g_autoptr(Tokens) tokens = lexer_run(source, strlen(source), "f", pool);
  g_autoptr(Strings) seen = strings_new();
  for (int i = 0; i < (int)tokens->len; i++)
    strings_printf(seen, "%u:%s", tokens_at(tokens, i)->line, tokens_at(tokens, i)->text);
  g_autofree char *text = strings_join(seen, " ");
  g_assert_cmpstr(text, ==, "1:ab 3:1'0e+3 3:R\"x()\"\n)x\" 6:# 6:include 6:<a//b>");
  g_string_chunk_free(pool);
}

static void test_enrolment(void) {
  Enrolment *kernel = enrolment_parse(
      "_ZTStag",
      "typeinfo name for opkiln::(anonymous namespace)::Enrolled<7ul, void (*)(Box<int, 2>), "
      "&(void (anonymous namespace)::k<int, (Mode)1>(Box<int, 2>))>",
      "op.cu", NULL);
  g_assert_cmpstr(kernel->tag, ==, "tag");
  g_assert_cmpstr(kernel->expression, ==, "static_cast<void (*)(Box<int, 2>)>(::k<int, (Mode)1>)");
  g_assert_nonnull(strstr(kernel->check, "Layout<void (*)(Box<int, 2>)>::value == 7ul"));
  enrolment_free(kernel);
  g_autoptr(GError) error = NULL;
  g_assert_null(enrolment_parse("_ZTStag", NULL, "op.cu", &error));
  g_assert_error(error, FAULT, FAULT_WANTS_NVCC);
}

static void test_macros_that_explode_are_refused(void) {
  g_autoptr(GString) source = g_string_new("#define M0 __device__ x\n");
  for (int i = 1; i < 40; i++)
    g_string_append_printf(source, "#define M%d M%d M%d\n", i, i - 1, i - 1);
  g_string_append(source, "M39\n");
  g_autofree char *text = render(source->str, HOST);
  g_assert_nonnull(strstr(text, "expand to more than"));
}

static void test_default_stream_places(void) {
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  snapshot_generate(snapshot, "/nowhere/op.cu",
                    "k<<<1, f(2, 3), 0>>>();\n"
                    "k<<<1, 2, 0, cudaStreamLegacy>>>();\n"
                    "cudaMemcpy(a, b, n, kind);\n"
                    "cudaMemsetAsync(a, 0, n);\n"
                    "cudaEventRecord(e);\n"
                    "cudaStreamWaitEvent(0, e, 0);\n"
                    "cudaLaunchKernel(k, 1, 2, a, 0, nullptr);\n"
                    "k<<<1, 2, 0, s>>>(); cudaMemsetAsync(a, 0, n, s); cudaEventRecord(e, s);\n"
                    "cudaStreamWaitEvent(s, e, 0); cudaLaunchKernel(k, 1, 2, a, 0, s);\n");
  g_autoptr(Unit) unit = unit_scan(snapshot, "/nowhere/op.cu", &(UnitOptions){.gpu = TRUE}, NULL);
  g_autoptr(Strings) places = streams_default_places(unit);
  g_autofree char *list = strings_join(places, " ");
  g_assert_cmpstr(list, ==, "op.cu:1 op.cu:2 op.cu:3 op.cu:4 op.cu:5 op.cu:6 op.cu:7");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/split/lexer", test_lexer);
  g_test_add_func("/split/views", test_views);
  g_test_add_func("/split/enrolment", test_enrolment);
  g_test_add_func("/split/default-stream", test_default_stream_places);
  g_test_add_func("/split/macro-limit", test_macros_that_explode_are_refused);
  return g_test_run();
}
