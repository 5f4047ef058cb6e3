// A fingerprint of the sizes and alignments of a kernel's parameters, or of a variable. The host
// compiler and NVRTC both compute it, and the build fails where they differ.
#pragma once

namespace opkiln {

template <class... Types>
struct Sizes {
  static constexpr unsigned long value = 1;
};
template <class First, class... Rest>
struct Sizes<First, Rest...> {
  static constexpr unsigned long value =
      (Sizes<Rest...>::value * 65599 + sizeof(First)) * 257 + alignof(First);
};

template <class Pointer>
struct Layout;
template <class Variable>
struct Layout<Variable *> : Sizes<char[sizeof(Variable)]> {};
template <class... Parameters>
struct Layout<void (*)(Parameters...)> : Sizes<Parameters...> {};

// The parameter of a constructor that stands in for a host one in a device view.
template <unsigned>
struct HostOnly {};

}  // namespace opkiln
