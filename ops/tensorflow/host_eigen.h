// Eigen is another library under nvcc, in host code too: it has no SIMD, other formulas for some
// functions, and an array class of its own. opkiln/prefix_eigen.h reads it in that way. That takes
// a precompiled header of its own, so this decides which CUDA files can do without.
#pragma once

#include "ops/source/skim.h"

// All members of a tensor but those that move, compare or convert elements, or round them exactly.
#define EIGEN_INEXACT_MEMBERS                                                                     \
  "bessel_* binaryExpr clip contract convolve cumprod cumsum customOp cwiseMax cwiseMin digamma " \
  "erf erfc exp expm1 fft gamma_sample_der_alpha generate igamma* inverse lgamma log log1p log2 " \
  "maximum mean minimum ndtri nullaryExpr polygamma pow prod random reduce rsqrt scan setRandom " \
  "sigmoid sign sqrt sum tanh trace unaryExpr zeta"

// Whether the file goes beyond the parts of Eigen that are the same for any compiler.
gboolean host_eigen_matters(const Skim *skim);
// Whether it does so with an Eigen that arrives through none of TensorFlow's include paths, which
// opkiln cannot read in that way.
gboolean host_eigen_needs_nvcc(const Skim *skim);

// What a file's own lines have made of EIGEN_USE_GPU when Eigen is first read. With that macro
// Eigen works on four floats at a time, which changes the order of a sum.
typedef enum { EIGEN_GPU_UNTOUCHED, EIGEN_GPU_DEFINED, EIGEN_GPU_UNSURE } EigenGpu;
EigenGpu host_eigen_gpu_macro(const Skim *skim);
