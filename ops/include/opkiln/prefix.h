// Forced ahead of every file that uses TensorFlow, and precompiled.
#pragma once

// Ahead of any header that asks for its caller's line.
#include <opkiln/lines.h>

// This only adds the thread pool device, and one precompiled header then serves both kinds of file.
#ifndef EIGEN_USE_THREADS
#define EIGEN_USE_THREADS
#endif

// Old releases rely on these arriving through other headers, which newer libstdc++ has tidied.
#include <cstdint>
#include <limits>

// Ahead of any other header that includes Eigen.
#include "opkiln/prefix_eigen.h"

// The headers that nearly every op includes.
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/shape_inference.h"

#undef EIGEN_USE_THREADS

// clang++ precompiles this as a layer on all of the above.
#ifdef OPKILN_STREAM_EXECUTOR
#include "opkiln/prefix_streams.h"
#endif
