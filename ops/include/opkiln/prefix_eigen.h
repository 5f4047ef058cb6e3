// Reads Eigen's core as the host code of a CUDA file has it under nvcc. ops/tensorflow/host_eigen.h
// says why, and which files get OPKILN_NVCC_EIGEN.
#pragma once

#if defined(OPKILN_NVCC_EIGEN) && !defined(__CUDACC__)
#undef OPKILN_NVCC_EIGEN

#ifdef EIGEN_MACROS_H
#error "another library has included Eigen already"
#endif

// What Eigen includes must not take the compiler for nvcc.
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <opkiln/host/maths.h>

#include <algorithm>
#include <complex>
#include <functional>
#include <limits>

// opkiln defines this for the sake of Eigen::GpuDevice, where the file itself may not.
#pragma push_macro("EIGEN_USE_GPU")
#ifdef OPKILN_SCALAR_EIGEN
#undef EIGEN_USE_GPU
#endif

// Eigen's shuffles would be ambiguous beside those of device_only.h, so they get other names.
#define __shfl_sync opkiln_eigen_shfl_sync
#define __shfl_up_sync opkiln_eigen_shfl_up_sync
#define __shfl_down_sync opkiln_eigen_shfl_down_sync
#define __shfl_xor_sync opkiln_eigen_shfl_xor_sync
__half __shfl_sync(unsigned, __half, int, int);
__half __shfl_up_sync(unsigned, __half, unsigned, int);
__half __shfl_down_sync(unsigned, __half, unsigned, int);
__half __shfl_xor_sync(unsigned, __half, int, int);

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#include <Eigen/Core>
#ifdef EIGEN_USE_GPU
#include <unsupported/Eigen/SpecialFunctions>
#endif
#undef __CUDACC__
#undef __NVCC__
#undef __CUDACC_RELAXED_CONSTEXPR__
#undef __CUDACC_VER_MAJOR__
#undef __CUDACC_VER_MINOR__
#undef __shfl_sync
#undef __shfl_up_sync
#undef __shfl_down_sync
#undef __shfl_xor_sync

// In the rest of Eigen these only add kernels and their launches.
#undef EIGEN_CUDACC
#undef EIGEN_GPUCC
#pragma pop_macro("EIGEN_USE_GPU")

#endif
