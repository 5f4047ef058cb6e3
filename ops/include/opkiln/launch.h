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

// threadIdx and its kin, in a function for both sides. They are const, where an enumerator or an
// inherited field of such a name is not.
#define OPKILN_DEVICE_VALUE(name) \
  ((::std::is_const<decltype(name)>::value ? ::opkiln::called_on_host(#name) : void()), name)

namespace opkiln {

[[noreturn]] inline OPKILN_HIDDEN void device_only() { called_on_host("a __device__ function"); }

// The type of a kernel's address. Deduction drops a parameter's __restrict__, which g++ would keep.
template <class... A>
auto signature(A...) -> void (*)(A...);

#if GOOGLE_CUDA

// `<<<...>>>`. It returns true where CUDA does not take the configuration.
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

// nvcc drops the initialiser of the host's copy of a variable, unless that is a constant. A class
// still gets its members' defaults.
template <class T, class = void>
struct Defaults {
  static void set(void *, unsigned long) {}
};
template <class T>
struct Defaults<T, typename std::enable_if<!std::is_trivially_default_constructible<T>::value &&
                                           (void(T()), true)>::type> {
  static void set(void *copy, unsigned long size) {
    for (unsigned long at = 0; at < size; at += sizeof(T)) ::new ((char *)copy + at) T();
  }
};

template <class T>
void clear_copy(T *copy, unsigned long size, std::true_type /*changeable*/) {
  __builtin_memset((void *)copy, 0, size);
  Defaults<typename std::remove_volatile<typename std::remove_all_extents<T>::type>::type>::set(
      (void *)copy, size);
}
template <class T>
void clear_copy(T *, unsigned long, std::false_type) {}

// Naming `hook` instantiates it. It runs before the user's own constructors, which may launch. Each
// compiler keeps a priority in a template for only one of the two ways to give one.
template <int Definition, class Pointer, Pointer Address, unsigned long Size>
struct Enrolment {
  Enrolment() {
    constexpr bool changeable =
        Size != 0 && !std::is_const<typename std::remove_pointer<Pointer>::type>::value;
    clear_copy(Address, Size, std::integral_constant<bool, changeable>());
    enrol(unit(), typeid(Enrolled<Definition, Layout<Pointer>::value, Pointer, Address>).name(),
          (const void *)Address, Size);
  }
#ifdef __clang__
  __attribute__((constructor(OPKILN_ENROL_PRIORITY))) static void hook() { Enrolment(); }
#else
  static const Enrolment hook;
#endif
};
#ifndef __clang__
template <int Definition, class Pointer, Pointer Address, unsigned long Size>
__attribute__((init_priority(OPKILN_ENROL_PRIORITY)))
const Enrolment<Definition, Pointer, Address, Size>
    Enrolment<Definition, Pointer, Address, Size>::hook;
#endif

template <int Definition, class Pointer, Pointer Kernel>
struct Stub {
  template <class... A>
  static void call(A &...arguments) {
    void *volatile enrolled = (void *)&Enrolment<Definition, Pointer, Kernel, 0>::hook;
    void *pointers[] = {(void *)__builtin_addressof(arguments)..., enrolled};
    launch((const void *)Kernel, pointers);
  }
};

template <class Pointer, Pointer Address>
struct Variable : Enrolment<0, Pointer, Address, sizeof *Address> {
  static Pointer address() {
    void *volatile enrolled = (void *)&Variable::hook;
    (void)enrolled;
    return Address;
  }
};

}  // namespace

#define OPKILN_VARIABLE(...) (*::opkiln::Variable<decltype(&__VA_ARGS__), &__VA_ARGS__>::address())
#define OPKILN_ENROL_VARIABLE(id, ...)                           \
  __attribute__((used)) static const auto opkiln_enrolled_##id = \
      &::opkiln::Variable<decltype(&__VA_ARGS__), &__VA_ARGS__>::hook;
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
