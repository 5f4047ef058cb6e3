// Reaches a private member that TensorFlow offers no other way to. The compiler checks its name and
// type against the installed headers, so a release that lacks it fails to build.
#pragma once

// Access is not checked in an explicit instantiation. Defines `name()`, which returns `pointer`.
#define OPKILN_ACCESS(name, pointer)         \
  auto name();                               \
  template <class Pointer, Pointer kPointer> \
  struct name##_access {                     \
    friend auto name() { return kPointer; }  \
  };                                         \
  template struct name##_access<decltype(pointer), pointer>
