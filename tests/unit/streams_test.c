// Which places in a source are said to work on the default stream.
#include "ops/compile/streams.h"
#include "ops/tensorflow/framework.h"

static guint count_places(const char *source) {
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  snapshot_generate(snapshot, "/nowhere/op.cu", source);
  g_autoptr(Skim) skim =
      skim_scan(snapshot, "/nowhere/op.cu",
                &(SkimOptions){.framework = tensorflow_framework(NULL, NULL, TRUE)}, NULL);
  g_autoptr(Strings) places = streams_default_places(skim);
  return places->len;
}

static void test_default(void) {
  const char *const sources[] = {
      "k<<<1, f(2, 3), 0>>>();",
      "k<<<1, 2, 0, cudaStreamLegacy>>>();",
      "cudaMemcpy(a, b, n, kind);",
      "cudaMemcpy3DPeer(&p);",
      "cudaMemsetAsync(a, 0, n);",
      "cudaEventRecordWithFlags(e);",
      "cudaStreamWaitEvent(0, e, 0);",
      "cudaGraphLaunch(g, cudaStreamPerThread);",
      "cudaLaunchKernel(k, 1, 2, a, 0, nullptr);",
      "cudaMemPrefetchAsync(a, n, device);",
      "cudaMemPrefetchAsync(a, n, location, 0, 0);",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
    g_assert_cmpuint(count_places(sources[i]), ==, 1);
}

static void test_not_default(void) {
  const char *const sources[] = {
      "k<<<1, 2, 0, s>>>();",
      "cudaMemsetAsync(a, 0, n, s);",
      "cudaStreamWaitEvent(s, e, 0);",
      "cudaGraphLaunch(g, s);",
      "cudaLaunchKernelExC(&config, k, a);",
      "cudaMemPrefetchAsync(a, n, device, s);",
      "cudaMemPrefetchAsync(a, n, location, 0, s);",
      "cudaStreamQuery(0);",
      "cudaMemcpyOfOurOwn(a);",
      "k<<<1, (2",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
    g_assert_cmpuint(count_places(sources[i]), ==, 0);
}

static void test_symbols(void) {
  g_assert_true(streams_is_fenced_call("cudaGraphLaunch"));
  g_assert_true(streams_is_fenced_call("cudaGraphLaunch_ptsz"));
  g_assert_true(streams_is_fenced_call("cudaMemcpy_ptds"));
  g_assert_false(streams_is_fenced_call("cudaMem"));
  g_assert_false(streams_is_fenced_call("cudaStreamQuery_ptsz"));
  g_assert_false(streams_is_fenced_call("_ptsz"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/streams/default", test_default);
  g_test_add_func("/streams/not-default", test_not_default);
  g_test_add_func("/streams/symbols", test_symbols);
  return g_test_run();
}
