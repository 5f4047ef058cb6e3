// The op and its kernels. The GPU code is in a file of its own, so that a CPU-only TensorFlow needs
// nothing of CUDA.
#include "soft_shrink.h"

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

namespace {

using namespace tensorflow;

void ShrinkOnCpu(OpKernelContext *, const float *x, float *y, long long count, float threshold) {
  for (long long i = 0; i < count; i++) y[i] = Shrink(x[i], threshold);
}

template <decltype(ShrinkOnCpu) *Run>
class SoftShrinkOp : public OpKernel {
 public:
  explicit SoftShrinkOp(OpKernelConstruction *context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("threshold", &threshold_));
    OP_REQUIRES(context, threshold_ >= 0, errors::InvalidArgument("threshold must be at least 0"));
  }

  void Compute(OpKernelContext *context) override {
    const Tensor &x = context->input(0);
    Tensor *y = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &y));
    if (x.NumElements() == 0) return;
    Run(context, x.flat<float>().data(), y->flat<float>().data(), x.NumElements(), threshold_);
  }

 private:
  float threshold_ = 0;
};

}  // namespace

REGISTER_OP("SoftShrink")
    .Input("x: float")
    .Output("y: float")
    .Attr("threshold: float = 0.5")
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_KERNEL_BUILDER(Name("SoftShrink").Device(DEVICE_CPU), SoftShrinkOp<ShrinkOnCpu>);
#if GOOGLE_CUDA
REGISTER_KERNEL_BUILDER(Name("SoftShrink").Device(DEVICE_GPU), SoftShrinkOp<ShrinkOnGpu>);
#endif
