// usage: runner CUDA_RUNTIME TENSORFLOW_FRAMEWORK LIBRARY
//
// Does for a library what probes/main.cu does for nvcc's objects: calls its probe(), and prints the
// 64 values that this leaves. The runtime is libcudart or mock_runtime.c.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CANNOT_LOAD 127  // as the loader exits when it misses a function later
#define DEVICE_TO_HOST 2

static void *runtime;

static void *or_exit(void *found) {
  if (found) return found;
  fprintf(stderr, "%s\n", dlerror());
  exit(CANNOT_LOAD);
}

#define FUNCTION(name, result, ...) ((result(*)(__VA_ARGS__))or_exit(dlsym(runtime, #name)))

static void check(int error) {
  if (!error) return;
  fprintf(stderr, "CUDA error: %s\n", FUNCTION(cudaGetErrorString, const char *, int)(error));
  exit(1);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  // TensorFlow comes first, so that its own kernels are not registered with the runtime.
  or_exit(dlopen(argv[2], RTLD_LAZY));
  runtime = or_exit(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL));
  void *library = or_exit(dlopen(argv[3], RTLD_LAZY));
  void (*probe)(void *, void *) = or_exit(dlsym(library, "_Z5probePdP11CUstream_st"));

  double values[64];
  void *out = NULL;
  void *stream = NULL;
  check(FUNCTION(cudaMalloc, int, void **, size_t)(&out, sizeof values));
  check(FUNCTION(cudaStreamCreate, int, void **)(&stream));
  check(FUNCTION(cudaMemsetAsync, int, void *, int, size_t, void *)(out, 0, sizeof values, stream));
  probe(out, stream);
  check(FUNCTION(cudaGetLastError, int, void)());
  check(FUNCTION(cudaDeviceSynchronize, int, void)());
  check(FUNCTION(cudaMemcpy, int, void *, void *, size_t, int)(values, out, sizeof values,
                                                               DEVICE_TO_HOST));
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) printf("%.17g\n", values[i]);
  return 0;
}
