// What nvcc gives the host side of a CUDA file: its implicit headers and functions, and launches.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math.h>
#include <opkiln/layout.h>
#include <opkiln/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <typeinfo>

// Stubs are hidden, since TensorFlow exports kernels of the same names as its headers have.
#undef __global__
#define __global__ OPKILN_HIDDEN
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

#define OPKILN__CUDACC__ 1
#define OPKILN__NVCC__ 1
#define OPKILN__CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define OPKILN__CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)

namespace cub {}
namespace cooperative_groups {}
namespace nvcuda {
namespace wmma {}
}  // namespace nvcuda

#define OPKILN_MIN_MAX(Result, A, B)                                \
  static inline Result(min)(A a, B b) {                             \
    return (Result)b < (Result)a || a != a ? (Result)b : (Result)a; \
  }                                                                 \
  static inline Result(max)(A a, B b) {                             \
    return (Result)b > (Result)a || a != a ? (Result)b : (Result)a; \
  }
#define OPKILN_MIN_MAX_MIXED(Wide, Narrow) \
  OPKILN_MIN_MAX(Wide, Wide, Wide)         \
  OPKILN_MIN_MAX(Narrow, Narrow, Narrow)   \
  OPKILN_MIN_MAX(Wide, Wide, Narrow)       \
  OPKILN_MIN_MAX(Wide, Narrow, Wide)
OPKILN_MIN_MAX_MIXED(unsigned, int)
OPKILN_MIN_MAX_MIXED(unsigned long, long)
OPKILN_MIN_MAX_MIXED(unsigned long long, long long)
OPKILN_MIN_MAX_MIXED(double, float)

template <class T>
static inline float rsqrtf(T x) {
  return 1 / sqrtf(x);
}
template <class T>
static inline auto rsqrt(T x) -> decltype(::sqrt(x)) {
  return 1 / ::sqrt(x);
}

// cuda_runtime.h keeps for nvcc the overloads that take a kernel or a variable itself.
#define OPKILN_BY_KERNEL(name, parameters, arguments) \
  template <class... A>                               \
  static inline cudaError_t name parameters {         \
    return ::name arguments;                          \
  }
OPKILN_BY_KERNEL(cudaFuncSetAttribute, (void (*k)(A...), cudaFuncAttribute what, int to),
                 ((const void *)k, what, to))
OPKILN_BY_KERNEL(cudaFuncGetAttributes, (cudaFuncAttributes * into, void (*k)(A...)),
                 (into, (const void *)k))
OPKILN_BY_KERNEL(cudaFuncSetCacheConfig, (void (*k)(A...), cudaFuncCache to), ((const void *)k, to))
OPKILN_BY_KERNEL(cudaFuncSetSharedMemConfig, (void (*k)(A...), cudaSharedMemConfig to),
                 ((const void *)k, to))

template <class T>
static inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size,
                                             size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void *)&symbol, from, size, offset, kind);
}
template <class T>
static inline cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size,
                                                  size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                  cudaStream_t stream = nullptr) {
  return ::cudaMemcpyToSymbolAsync((const void *)&symbol, from, size, offset, kind, stream);
}
template <class T>
static inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size,
                                               size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}
template <class T>
static inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size,
                                                    size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                    cudaStream_t stream = nullptr) {
  return ::cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, size, offset, kind, stream);
}
template <class T>
static inline cudaError_t cudaGetSymbolAddress(void **address, const T &symbol) {
  return ::cudaGetSymbolAddress(address, (const void *)&symbol);
}
template <class T>
static inline cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
  return ::cudaGetSymbolSize(size, (const void *)&symbol);
}

namespace opkiln {

[[noreturn]] inline OPKILN_HIDDEN void device_only() {
  fputs("opkiln: host code called a function that exists only on the GPU\n", stderr);
  abort();
}

template <class... A>
auto sig(A...) -> void (*)(A...);

#if GOOGLE_CUDA

// `<<<...>>>`. It always returns false.
OPKILN_HIDDEN bool configure(dim3 blocks, dim3 threads, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr);
// Launches with the last configuration.
OPKILN_HIDDEN void launch(const void *kernel, void **arguments);

// Each file has its own types here, as two files may each have a static kernel of one name.
namespace {

const Unit *unit();

// The build finds this type's name in the object, and has NVRTC compile what it names.
template <unsigned long Layout, class Pointer, Pointer Address>
struct Enrolled {};

template <class Pointer, Pointer Address>
int enrol_as(unsigned long size) {
  return enrol(unit(), typeid(Enrolled<Layout<Pointer>::value, Pointer, Address>).name(),
               (const void *)Address, size);
}

template <class Pointer, Pointer Kernel>
struct Stub {
  static const int enrolled;

  template <class... A>
  static void call(A &...arguments) {
    void *pointers[] = {(void *)__builtin_addressof(arguments)..., (void *)&enrolled};
    launch((const void *)Kernel, pointers);
  }
};
template <class Pointer, Pointer Kernel>
const int Stub<Pointer, Kernel>::enrolled = enrol_as<Pointer, Kernel>(0);

}  // namespace

#define OPKILN_ENROL_VARIABLE(name) \
  static const int opkiln_enrolled_##name = ::opkiln::enrol_as<decltype(&name), &name>(sizeof name)
#define OPKILN_UNIT(symbol)                             \
  extern "C" OPKILN_HIDDEN const ::opkiln::Unit symbol; \
  namespace opkiln {                                    \
  namespace {                                           \
  const Unit *unit() { return &symbol; }                \
  }                                                     \
  }
#define OPKILN_SPELL(...) #__VA_ARGS__
#define OPKILN_VALUE(...) OPKILN_SPELL(__VA_ARGS__)
#define OPKILN_REPORT_MACRO(name)                                                            \
  __attribute__((used, section(".opkiln.macros"))) static const char opkiln_macro_##name[] = \
      #name " " OPKILN_VALUE(name);

#else  // A CPU build registers no GPU kernel, so nothing is ever launched.

inline bool configure(dim3, dim3, size_t = 0, cudaStream_t = nullptr) { return false; }

template <class Pointer, Pointer Kernel>
struct Stub {
  template <class... A>
  static void call(A &...) {
    device_only();
  }
};

#define OPKILN_ENROL_VARIABLE(name) static_assert(true, "")

#endif

}  // namespace opkiln
