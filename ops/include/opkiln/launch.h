// What a host view's edits name: launches, and the enrolment of kernels and device variables.
#pragma once

#include <opkiln/cuda_host.h>
#include <opkiln/layout.h>
#include <opkiln/runtime.h>

#include <type_traits>
#include <typeinfo>

// Stubs are hidden, since TensorFlow exports kernels of the same names as its headers have.
#undef __global__
#define __global__ OPKILN_HIDDEN

// threadIdx and its kin, in a function for both sides.
#define OPKILN_DEVICE_VALUE(name) (::opkiln::called_on_host(#name), decltype(name)())

namespace opkiln {

[[noreturn]] inline OPKILN_HIDDEN void device_only() { called_on_host("a __device__ function"); }

#if GOOGLE_CUDA

// `<<<...>>>`. It always returns false.
OPKILN_HIDDEN bool configure(dim3 blocks, dim3 threads, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr);
// Launches with the last configuration.
OPKILN_HIDDEN void launch(const void *kernel, void **arguments);

// Each file has its own types here, as two files may each have a static kernel of one name.
namespace {

const Unit *unit();

// The build finds this type's name in the object, and has NVRTC compile what it names. `Definition`
// tells the file's kernels apart, and is 0 for a variable.
template <int Definition, unsigned long Layout, class Pointer, Pointer Address>
struct Enrolled {};

template <int Definition, class Pointer, Pointer Address>
int enrol_as(unsigned long size) {
  return enrol(unit(),
               typeid(Enrolled<Definition, Layout<Pointer>::value, Pointer, Address>).name(),
               (const void *)Address, size);
}

template <int Definition, class Pointer, Pointer Kernel>
struct Stub {
  static const int enrolled;

  template <class... A>
  static void call(A &...arguments) {
    void *pointers[] = {(void *)__builtin_addressof(arguments)..., (void *)&enrolled};
    launch((const void *)Kernel, pointers);
  }
};
template <int Definition, class Pointer, Pointer Kernel>
const int Stub<Definition, Pointer, Kernel>::enrolled = enrol_as<Definition, Pointer, Kernel>(0);

template <class Pointer, Pointer Address>
struct Variable {
  static const int enrolled;

  static Pointer address() {
    const int *volatile used = &enrolled;
    (void)used;
    return Address;
  }
};
template <class Pointer, Pointer Address>
const int Variable<Pointer, Address>::enrolled = enrol_as<0, Pointer, Address>(sizeof *Address);

}  // namespace

#define OPKILN_VARIABLE(...) (*::opkiln::Variable<decltype(&__VA_ARGS__), &__VA_ARGS__>::address())
#define OPKILN_ENROL_VARIABLE(id, ...)                                 \
  __attribute__((used)) static const int *const opkiln_enrolled_##id = \
      &::opkiln::Variable<decltype(&__VA_ARGS__), &__VA_ARGS__>::enrolled;
#define OPKILN_UNIT(symbol)                             \
  extern "C" OPKILN_HIDDEN const ::opkiln::Unit symbol; \
  namespace opkiln {                                    \
  namespace {                                           \
  const Unit *unit() { return &symbol; }                \
  }                                                     \
  }

#else  // A CPU build registers no GPU kernel, so nothing is ever launched.

inline bool configure(dim3, dim3, size_t = 0, cudaStream_t = nullptr) { return false; }

template <int Definition, class Pointer, Pointer Kernel>
struct Stub {
  template <class... A>
  static void call(A &...) {
    device_only();
  }
};

#define OPKILN_VARIABLE(...) (__VA_ARGS__)
#define OPKILN_ENROL_VARIABLE(...)
#define OPKILN_UNIT(symbol)

#endif

}  // namespace opkiln
