// Takes the place of every header of Eigen and TensorFlow.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>

#include "cuda_libraries.h"

// A bare `Matrix` is Eigen's only in a file that opens Eigen's namespace. Such a file also sees
// Eigen's own operators for std::complex.
#if defined(OPKILN_USE_EIGEN_NAMESPACE) && defined(OPKILN_USE_BARE_GEOMETRY)
#define OPKILN_USE_EIGEN_GEOMETRY 1
#endif
#if defined(OPKILN_USE_EIGEN_OPERATORS) && \
    (defined(OPKILN_USE_EIGEN_NUMBERS) || defined(OPKILN_USE_EIGEN_NAMESPACE))
#include "eigen_real.h"
#elif defined(OPKILN_USE_EIGEN) || defined(OPKILN_USE_EIGEN_GEOMETRY) || \
    (defined(OPKILN_USE_EIGEN_NAMESPACE) &&                              \
     (defined(OPKILN_USE_BARE_MATRIX) || defined(OPKILN_USE_COMPLEX)))
#include "eigen_real.h"
// A trait takes what the stand-ins lack for an answer, and so does a name that is looked up in one
// of Eigen's namespaces.
#elif (defined(OPKILN_USE_EIGEN_NUMBERS) &&                                 \
       (defined(OPKILN_USE_TRAITS) || defined(OPKILN_USE_CLASS_TRAITS))) || \
    (defined(OPKILN_USE_NUM_TRAITS) &&                                      \
     (defined(OPKILN_USE_MORE_NUM_TRAITS) || defined(OPKILN_USE_TRAITS) ||  \
      defined(OPKILN_USE_CLASS_TRAITS) || defined(OPKILN_USE_COMPLEX))) ||  \
    (defined(OPKILN_USE_EIGEN_NAMESPACE) && defined(OPKILN_USE_EIGEN_SCALARS))
#include "eigen_real.h"
#else
#include "eigen_light.h"
#endif

#include "eigen_tensor.h"
#include "tensorflow.h"

#ifdef OPKILN_USE_CHECKS
#include "tensorflow_checks.h"
#endif
