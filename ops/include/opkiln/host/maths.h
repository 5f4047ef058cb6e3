// CUDA's maths for host code: rsqrtf, erfinv, umin, the overloads of min and max, and their kin.
// CUDA's own header defines them in two parts, one with __CUDACC__ and one without. nvcc reads
// both, and so does this.
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <opkiln/host/device_only.h>
#include <stdlib.h>
#include <string.h>

// The part for __CUDACC__ calls these before it defines them.
#define OPKILN_MIN_MAX(T, min, max) \
  extern "C" inline T(min)(T, T);   \
  extern "C" inline T(max)(T, T)
OPKILN_MIN_MAX(int, min, max);
OPKILN_MIN_MAX(unsigned, umin, umax);
OPKILN_MIN_MAX(long long, llmin, llmax);
OPKILN_MIN_MAX(unsigned long long, ullmin, ullmax);
#undef OPKILN_MIN_MAX

#pragma push_macro("__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__")
#pragma push_macro("__CUDA_INTERNAL_COMPILATION__")
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __CUDA_INTERNAL_COMPILATION__
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __CUDA_INTERNAL_COMPILATION__

// glibc has had sinpi and cospi since 2.41. CUDA 13 then leaves them to it.
#if !defined(__NV_GLIBC_PROVIDES_IEC_60559_FUNCS) && __GLIBC_PREREQ(2, 41)
#define __NV_GLIBC_PROVIDES_IEC_60559_FUNCS 1
#endif

// As under nvcc, so that another file's own C++ erfinv does not take the place of CUDA's.
extern "C" {
#include <crt/math_functions.hpp>
}

#undef __MATH_FUNCTIONS_HPP__
#define __CUDACC__
#include <crt/math_functions.hpp>
#undef __CUDACC__

#undef __func__  // which CUDA has made a macro
#pragma pop_macro("__CUDA_INTERNAL_COMPILATION__")
#pragma pop_macro("__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__")
