// What the op's two devices share.
#pragma once

#include "tensorflow/core/framework/op_kernel.h"

// A NaN stays one.
EIGEN_DEVICE_FUNC inline float Shrink(float x, float threshold) {
  if (x >= -threshold && x <= threshold) return 0;
  return x > 0 ? x - threshold : x + threshold;
}

void ShrinkOnGpu(tensorflow::OpKernelContext *context, const float *x, float *y, long long count,
                 float threshold);
