// TensorFlow's int64 and uint64 were long long, for which CUDA has atomics, and are now long, for
// which it has none. Each argument of these needs a conversion, so that any overload or template of
// the source's own wins over them.
#pragma once

namespace opkiln {
template <class Long>
struct AtomicAddress {
  __device__ __forceinline__ AtomicAddress(Long *given) : address(given) {}
  Long *address;
};
template <class Long>
struct AtomicValue {
  template <class T>
  __device__ __forceinline__ AtomicValue(T given) : value(given) {}
  Long value;
};
}  // namespace opkiln

#define OPKILN_ATOMIC(name, Long)                                                   \
  template <class = void>                                                           \
  __device__ __forceinline__ Long name(opkiln::AtomicAddress<Long> at,              \
                                       opkiln::AtomicValue<Long> given) {           \
    return name(reinterpret_cast<Long long *>(at.address), (Long long)given.value); \
  }

OPKILN_ATOMIC(atomicAdd, unsigned long)
OPKILN_ATOMIC(atomicExch, unsigned long)
OPKILN_ATOMIC(atomicAnd, unsigned long)
OPKILN_ATOMIC(atomicOr, unsigned long)
OPKILN_ATOMIC(atomicXor, unsigned long)
OPKILN_ATOMIC(atomicMin, unsigned long)
OPKILN_ATOMIC(atomicMax, unsigned long)
OPKILN_ATOMIC(atomicMin, long)
OPKILN_ATOMIC(atomicMax, long)

#undef OPKILN_ATOMIC

template <class = void>
__device__ __forceinline__ unsigned long atomicCAS(opkiln::AtomicAddress<unsigned long> at,
                                                   opkiln::AtomicValue<unsigned long> expected,
                                                   opkiln::AtomicValue<unsigned long> given) {
  return atomicCAS(reinterpret_cast<unsigned long long *>(at.address),
                   (unsigned long long)expected.value, (unsigned long long)given.value);
}
