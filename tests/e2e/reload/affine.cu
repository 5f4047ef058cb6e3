// y = kSlope * x + kOffset, where the slope is in the kernel and the offset in host code.
#define EIGEN_USE_GPU
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
using namespace tensorflow;

__device__ float calls_on_gpu;

__global__ void AffineKernel(const float *x, float offset, float weight_of_calls, float *y) {
  *y = /*slope*/ 2 * *x + offset + weight_of_calls * ++calls_on_gpu;
}

struct AffineOp : OpKernel {
  explicit AffineOp(OpKernelConstruction *c) : OpKernel(c), gpu(c->device_type() == DEVICE_GPU) {
    OP_REQUIRES_OK(c, c->GetAttr("weight_of_calls", &weight_of_calls));
  }
  void Compute(OpKernelContext *c) override {
    Tensor *y = nullptr;
    OP_REQUIRES_OK(c, c->allocate_output(0, c->input(0).shape(), &y));
    const float *in = c->input(0).flat<float>().data(), offset = /*offset*/ 1;
    float *out = y->flat<float>().data();
    if (gpu)
      AffineKernel<<<1, 1>>>(in, offset, weight_of_calls, out);
    else
      *out = Slope() * *in + offset + weight_of_calls * ++calls;
  }
  static float Slope() { return /*slope on the CPU*/ 2; }
  bool gpu;
  float weight_of_calls, calls = 0;
};
REGISTER_OP("Affine")
    .Input("x: float")
    .Output("y: float")
    .Attr("weight_of_calls: float = 0")
    .SetShapeFn(shape_inference::UnchangedShape);
REGISTER_KERNEL_BUILDER(Name("Affine").Device(DEVICE_CPU), AffineOp);
REGISTER_KERNEL_BUILDER(Name("Affine").Device(DEVICE_GPU), AffineOp);
