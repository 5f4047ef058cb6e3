// TensorFlow's int64 and uint64 were long long, for which CUDA has atomics, and are now long, for
// which it has none. These are templates so that a source's own overload wins over them.
#pragma once

#define OPKILN_ATOMIC(name, Long)                                          \
  template <class = void>                                                  \
  __device__ __forceinline__ Long name(Long *address, Long value) {        \
    return name(reinterpret_cast<Long long *>(address), (Long long)value); \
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
__device__ __forceinline__ unsigned long atomicCAS(unsigned long *address, unsigned long expected,
                                                   unsigned long value) {
  return atomicCAS(reinterpret_cast<unsigned long long *>(address), (unsigned long long)expected,
                   (unsigned long long)value);
}
