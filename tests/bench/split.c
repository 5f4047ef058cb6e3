// Times the scanner and both views on a made-up CUDA file: `split_bench LINES`.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "ops/source/bridges.h"
#include "ops/source/device_view.h"
#include "ops/source/host_view.h"

#define BLOCK_LINES 10
static const char kBlock[] =
    "#define SCALE_%1$d(x) ((x) * %1$d)\n"
    "struct Args%1$d { const float *x; float *y; int n; };\n"
    "__device__ float step%1$d(float x) { return SCALE_%1$d(x); }\n"
    "template <class T> __global__ void kernel%1$d(Args%1$d a) {\n"
    "  for (int i = threadIdx.x; i < a.n; i += blockDim.x) a.y[i] = step%1$d(a.x[i]);\n"
    "}\n"
    "Status launch%1$d(Args%1$d a) {\n"
    "  kernel%1$d<float><<<1, 32>>>(a);\n"
    "  return Status::OK();\n"
    "}\n";

int main(int argc, char **argv) {
  long lines = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
  g_autoptr(GString) source = g_string_new(NULL);
  for (int i = 0; i < lines / BLOCK_LINES; i++) g_string_append_printf(source, kBlock, i);
  g_autoptr(Snapshot) snapshot = snapshot_new("/");
  snapshot_generate(snapshot, "/op.cu", source->str);
  g_autoptr(Unit) unit = unit_scan(snapshot, "/op.cu", &(UnitOptions){.gpu = TRUE}, NULL);
  if (!unit) return 1;
  Tokens *bridged = bridges_apply(unit, unit->tokens, NULL);
  g_array_unref(unit->tokens);
  unit->tokens = bridged;
  g_autoptr(Skeleton) skeleton = skeleton_new(unit);
  g_autofree char *host = host_view_render(skeleton, HOST_FOR_GPU, NULL);
  g_autofree char *device = device_view_render(skeleton, NULL, "", NULL);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  printf("%ld lines: %.2f s of CPU, %ld MB\n", lines, seconds, usage.ru_maxrss >> 10);
  return !host || !device;
}
