// The op that `opkiln doctor` builds and runs: y[i] = 2 * x[i] + i.
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("OpkilnTrial")
    .Input("x: float")
    .Output("y: float")
    .SetShapeFn(shape_inference::UnchangedShape);

template <void (*Run)(OpKernelContext *, const float *, float *, int)>
struct Trial : OpKernel {
  explicit Trial(OpKernelConstruction *c) : OpKernel(c) {}
  void Compute(OpKernelContext *c) override {
    const Tensor &x = c->input(0);
    Tensor *y = nullptr;
    OP_REQUIRES_OK(c, c->allocate_output(0, x.shape(), &y));
    Run(c, x.flat<float>().data(), y->flat<float>().data(), (int)x.NumElements());
  }
};

void OnCpu(OpKernelContext *, const float *x, float *y, int n) {
  for (int i = 0; i < n; i++) y[i] = 2 * x[i] + i;
}

REGISTER_KERNEL_BUILDER(Name("OpkilnTrial").Device(DEVICE_CPU), Trial<OnCpu>);
