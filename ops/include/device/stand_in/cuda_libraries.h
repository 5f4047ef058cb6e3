// Takes the place of the headers of CUDA's host libraries. A device view wants only their types, so
// each real header is read if the view names something of it.
#pragma once

#include <cuda.h>

#ifdef OPKILN_USE_CU_COMPLEX
#include <cuComplex.h>
#endif
#if defined(OPKILN_USE_CUBLAS) && __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif
#if defined(OPKILN_USE_CUBLAS_LT) && __has_include(<cublasLt.h>)
#include <cublasLt.h>
#endif
#if defined(OPKILN_USE_CUDNN) && __has_include(<cudnn.h>)
#include <cudnn.h>
#endif
#if defined(OPKILN_USE_CUFFT) && __has_include(<cufftXt.h>)
#include <cufftXt.h>
#endif
#if defined(OPKILN_USE_CURAND_HOST) && __has_include(<curand.h>)
#include <curand.h>
#endif
#if defined(OPKILN_USE_CUSOLVER) && __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#endif
#if defined(OPKILN_USE_CUSPARSE) && __has_include(<cusparse.h>)
#include <cusparse.h>
#endif
