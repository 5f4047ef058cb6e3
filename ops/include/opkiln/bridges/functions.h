// Functions that TensorFlow removed, with the meaning that they had in its public builds.
#pragma once

#include <cstdlib>
#include <cstring>

#include "tensorflow/core/framework/tensor_shape.h"

namespace opkiln {

inline bool IsLegacyScalar(const ::tensorflow::TensorShape &shape) { return shape.dims() == 0; }
inline bool IsLegacyVector(const ::tensorflow::TensorShape &shape) { return shape.dims() == 1; }

inline bool CanUseCudnn() {
  const char *setting = std::getenv("TF_USE_CUDNN");
  return !setting || (std::strcmp(setting, "0") != 0 && strcasecmp(setting, "false") != 0);
}

}  // namespace opkiln
