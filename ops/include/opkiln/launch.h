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

// Some releases of cuda_runtime.h keep these overloads for nvcc.
template <class... A>
static inline cudaError_t cudaFuncSetAttribute(void (*kernel)(A...), cudaFuncAttribute what,
                                               int to) {
  return ::cudaFuncSetAttribute((const void *)kernel, what, to);
}
template <class... A>
static inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *into, void (*kernel)(A...)) {
  return ::cudaFuncGetAttributes(into, (const void *)kernel);
}
template <class... A>
static inline cudaError_t cudaFuncSetCacheConfig(void (*kernel)(A...), cudaFuncCache to) {
  return ::cudaFuncSetCacheConfig((const void *)kernel, to);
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
