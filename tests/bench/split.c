// Times the parser and both views on a made-up preprocessed CUDA file: `split_bench LINES`.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "ops/split/device_view.h"
#include "ops/split/host_view.h"
#include "ops/tensorflow/stand_ins.h"

#define BLOCK_LINES 10
static const char kBlock[] =
    "constexpr int kScale%1$d = %1$d;\n"
    "struct Args%1$d { const float *x; float *y; int n; };\n"
    "__device__ float step%1$d(float x) { return kScale%1$d * x; }\n"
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
  g_autoptr(Program) program = program_read(source->str, NULL, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  if (!syntax) return 1;
  g_autofree char *host = host_view_render(syntax, &kStandIns, "unit", NULL);
  g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, 1);
  g_autoptr(DeviceView) device = device_view_new(syntax, &kStandIns, NULL, layouts, NULL);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  printf("%ld lines: %.2f s of CPU, %ld MB\n", lines, seconds, usage.ru_maxrss >> 10);
  return !host || !device;
}
