// The first line of every device view. NVRTC has no standard library and cannot read TensorFlow's
// headers, so these stand in for both. Each either computes what the real thing computes under nvcc
// or fails to compile. Parts that are slow to compile wait for an OPKILN_USE_ macro, which
// ops/source/stand_ins.c chooses from the names that the view holds.
#pragma once

// A bare `Matrix` is Eigen's only in a file that opens Eigen's namespace.
#if defined(OPKILN_USE_EIGEN_NAMESPACE) && defined(OPKILN_USE_BARE_GEOMETRY)
#define OPKILN_USE_EIGEN_GEOMETRY 1
#endif
#if defined(OPKILN_USE_EIGEN) || defined(OPKILN_USE_EIGEN_GEOMETRY) || \
    (defined(OPKILN_USE_EIGEN_NAMESPACE) && defined(OPKILN_USE_BARE_MATRIX))
#define OPKILN_REAL_EIGEN
#endif

#include "stand_in/c_library.h"
#include "stand_in/cuda_libraries.h"
#include "stand_in/std_algorithm.h"
#include "stand_in/std_array.h"
#include "stand_in/std_cmath.h"
#include "stand_in/std_complex.h"
#include "stand_in/std_functional.h"
#include "stand_in/std_limits.h"
#include "stand_in/std_type_traits.h"
#include "stand_in/std_utility.h"

#ifdef OPKILN_USE_TUPLE
#include "stand_in/std_tuple.h"
#endif

#ifdef OPKILN_REAL_EIGEN
#include "stand_in/eigen_real.h"
#else
#include "stand_in/eigen_light.h"
#endif

#include "stand_in/eigen_tensor.h"
#include "stand_in/tensorflow.h"

#if defined(OPKILN_USE_CUB) || defined(OPKILN_USE_CURAND) || defined(OPKILN_USE_COOPERATIVE_GROUPS)
#include "stand_in/cuda_templates.h"
#endif
