// What makes opkiln prefer g++.
#include "ops/compile/gcc_reliance.h"
#include "ops/split/lexer.h"

static const struct {
  const char *source;
  gboolean matters;
} kCalls[] = {
    {"f(next(), 1, next());", TRUE},
    {"k<<<1, 1>>>(out, r.read<int>(), r.read<int>());", TRUE},
    {"g(f(rand() % 2, rand() / 3.f));", TRUE},
    {"f(a[i++], i);", TRUE},
    {"f(i, --i);", TRUE},
    {"#pragma GCC optimize(\"Ofast\")", TRUE},
    {"[[gnu::optimize(\"fast-math\")]] float f();", TRUE},
    {"#pragma GCC diagnostic push\nf(optimize(x));", FALSE},
    {"#pragma STDC FP_CONTRACT ON", TRUE},
    {"#pragma clang fp reassociate(on)", TRUE},
    {"k<<<next(), next()>>>(x);", TRUE},
    {"#pragma clang diagnostic push\nk<<<blocks(n), 256>>>(blocks(n));", FALSE},
    {"long f(unsigned __int128 n);", TRUE},
    {"f(a[i++], j);", FALSE},
    {"f(a.dim(0), a.dim(1), sizeof(x), sizeof(x), T(0), T(0));", FALSE},
    {"copy(v.begin(), v.end(), v.begin());", FALSE},
    {"REQUIRE(x.dims(), x.dims()); for (;; i++, p += i) {} Pair p{next(), next()};", FALSE},
    {")) f((next(), next()", FALSE},
};

static void test_calls(void) {
  GStringChunk *pool = g_string_chunk_new(256);
  for (size_t i = 0; i < G_N_ELEMENTS(kCalls); i++) {
    g_autoptr(Tokens) tokens = lexer_run(kCalls[i].source, strlen(kCalls[i].source), "", pool);
    if (gcc_reliance_found(tokens) == kCalls[i].matters) continue;
    g_test_message("%s", kCalls[i].source);
    g_test_fail();
  }
  g_string_chunk_free(pool);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/gcc_reliance/calls", test_calls);
  return g_test_run();
}
