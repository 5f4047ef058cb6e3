// The real Eigen, for kernels that use its matrices. It takes seconds to compile.
#pragma once

#include <cuda_fp16.h>

#include "std_for_libraries.h"

#define EIGEN_NO_IO
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE

// Eigen pastes names together from `pow` and `atan2`, which std_cmath.h renames.
#define scalar___pow_finite_op scalar_pow_op
#define scalar___atan2_finite_op scalar_atan2_op

// A device variable can have no constructor that runs, and Eigen has two such. The cache sizes
// become a pointer, and the `lastp1` placeholder an empty object that no expression accepts.
namespace Eigen {
namespace internal {
struct symbolic_last_tag;
template <int N>
class FixedInt;
}  // namespace internal
namespace symbolic {
template <class Tag>
class SymbolExpr;
template <class Value>
class ValueExpr;
template <class A, class B>
class AddExpr;
template <>
class AddExpr<SymbolExpr<internal::symbolic_last_tag>, ValueExpr<internal::FixedInt<1>>> {};
}  // namespace symbolic
}  // namespace Eigen
#define m_cacheSizes (*opkiln_cache_sizes)
#define lastp1(...) \
  lastp1 {}

// Under NDEBUG, recent releases have constexpr constructors that NVRTC rejects in C++17.
// Assertions stay off all the same.
#ifdef NDEBUG
#define OPKILN_HAD_NDEBUG
#undef NDEBUG
#endif
#undef eigen_assert
#define eigen_assert(...) ((void)0)
#define EIGEN_DISABLE_UNALIGNED_ARRAY_ASSERT
// For nvcc, Eigen calls the global functions in place of those of std.
using std::realloc;
#ifndef __NVCC__
#define OPKILN_LACKED_NVCC
#define __NVCC__ 1
#endif
#ifndef __CUDACC_RELAXED_CONSTEXPR__
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#endif
#include <Eigen/Core>
#ifdef OPKILN_LACKED_NVCC
#undef __NVCC__
#endif
#ifdef OPKILN_HAD_NDEBUG
#define NDEBUG 1
#endif

#undef m_cacheSizes
#undef lastp1

#if defined(OPKILN_USE_EIGEN_GEOMETRY) || defined(OPKILN_USE_GEOMETRY_MEMBERS)
#include <Eigen/Geometry>
#endif
