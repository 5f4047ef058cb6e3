// Allocator's typed methods, which became the functions of TypedAllocator.
#pragma once

#include <opkiln/bridges.h>

#include "tensorflow/core/framework/typed_allocator.h"

namespace opkiln {

struct OldAllocator {
  struct Wrapped {
    ::tensorflow::Allocator &allocator;
    template <class T>
    T *Allocate(size_t count, const ::tensorflow::AllocationAttributes &attributes = {}) const {
      return ::tensorflow::TypedAllocator::Allocate<T>(&allocator, count, attributes);
    }
    template <class T>
    void Deallocate(T *items, size_t count) const {
      ::tensorflow::TypedAllocator::Deallocate(&allocator, items, count);
    }
  };
  template <class Allocator, class = typename Only<Allocator, ::tensorflow::Allocator>::type>
  static Wrapped wrap(Allocator &allocator) {
    return {allocator};
  }
};

}  // namespace opkiln
