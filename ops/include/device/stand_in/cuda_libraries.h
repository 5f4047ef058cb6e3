// CUDA's own device headers, which NVRTC reads as they are.
#pragma once

#include "c_library.h"

#ifndef CUDA_VERSION
#define CUDA_VERSION OPKILN_CUDA_VERSION
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION OPKILN_CUDA_VERSION
#endif

// Eigen::half needs the intrinsics, but the global name `half` stays free until a file uses it.
#if !defined(OPKILN_USE_FP16) && !defined(OPKILN_REAL_EIGEN) && !defined(OPKILN_USE_CUB) && \
    !defined(OPKILN_USE_MMA)
#define CUDA_NO_HALF
#endif
#include <cuda_fp16.h>

#ifdef OPKILN_USE_BF16
#include <cuda_bf16.h>
#endif
#ifdef OPKILN_USE_CU_COMPLEX
#include <cuComplex.h>
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
#endif
#ifdef OPKILN_USE_MATH_CONSTANTS
#include <math_constants.h>
#endif
#ifdef OPKILN_USE_MMA
#include <mma.h>
#endif
