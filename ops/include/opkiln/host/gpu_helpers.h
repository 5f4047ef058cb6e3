// What a file that is not CUDA gets for TensorFlow's GPU helpers: the part with no device code.
#pragma once

#if defined(EIGEN_USE_GPU) && __has_include("tensorflow/core/util/gpu_launch_config.h")
#include "tensorflow/core/util/gpu_launch_config.h"

namespace tensorflow {
// The namespace keeps it apart from the one that the library's CUDA files define.
inline namespace opkiln_host {
inline cudaStream_t GetGpuStream(OpKernelContext *context) {
  return context->eigen_gpu_device().stream();
}
}  // namespace opkiln_host
}  // namespace tensorflow
#endif
