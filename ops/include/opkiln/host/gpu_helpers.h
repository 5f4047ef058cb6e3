// What a file that is not CUDA gets for TensorFlow's GPU helpers: the part with no device code.
#pragma once

#if defined(EIGEN_USE_GPU) && __has_include("tensorflow/core/util/gpu_launch_config.h")
#include "tensorflow/core/util/gpu_launch_config.h"
#endif
