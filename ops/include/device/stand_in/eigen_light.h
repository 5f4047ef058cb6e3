// What kernels take from Eigen/Core when they use no matrix: its macros, constants and scalars.
#pragma once

#include "c_library.h"

#define EIGEN_DEVICE_FUNC __host__ __device__
#define EIGEN_STRONG_INLINE inline
#define EIGEN_ALWAYS_INLINE inline
#define EIGEN_DONT_INLINE __noinline__
#define EIGEN_CONSTEXPR constexpr
#define EIGEN_RESTRICT __restrict__
#define EIGEN_UNUSED [[maybe_unused]]
#define EIGEN_UNUSED_VARIABLE(name) (void)(name);
#define EIGEN_UNROLL_LOOP
#define EIGEN_ALIGN_TO_BOUNDARY(bytes) __align__(bytes)
#define EIGEN_ALIGN16 EIGEN_ALIGN_TO_BOUNDARY(16)
#define EIGEN_STATIC_ASSERT(condition, message) static_assert(condition, #message);
#define EIGEN_USING_STD_COMPLEX_OPERATORS
#define EIGEN_PI 3.141592653589793238462643383279502884197169399375105820974944592307816406L
#define EIGEN_CUDACC __CUDACC__
#define EIGEN_CUDA_ARCH __CUDA_ARCH__
#define EIGEN_GPUCC
#define EIGEN_GPU_COMPILE_PHASE
#define EIGEN_HAS_CUDA_FP16
#define EIGEN_HAS_GPU_FP16
#define eigen_assert(condition) ((void)0)

namespace Eigen {
typedef ptrdiff_t Index;
typedef Index DenseIndex;
const int Dynamic = -1;
enum StorageOptions { ColMajor = 0, RowMajor = 1, AutoAlign = 0, DontAlign = 2 };
enum AlignmentType {
  Unaligned = 0,
  Aligned8 = 8,
  Aligned16 = 16,
  Aligned32 = 32,
  Aligned64 = 64,
  Aligned = 16
};
}  // namespace Eigen

#include "eigen_bfloat16.h"
#include "eigen_half.h"
#include "eigen_numext.h"
