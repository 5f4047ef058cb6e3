#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

void RowFactsLauncher(int rows, const float* x, float gain, double* facts);

// Twelve numbers about each row of 64, each from a kernel that is written in another way.
class RowFactsOp : public OpKernel {
 public:
  explicit RowFactsOp(OpKernelConstruction* ctx) : OpKernel(ctx) {
    OP_REQUIRES_OK(ctx, ctx->GetAttr("gain", &gain_));
  }

  void Compute(OpKernelContext* ctx) override {
    const Tensor& x = ctx->input(0);
    OP_REQUIRES(ctx, x.dims() == 2 && x.dim_size(0) > 0 && x.dim_size(1) == 64,
                errors::InvalidArgument("x must be [rows, 64]"));
    Tensor* facts = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({13, x.dim_size(0)}), &facts));
    RowFactsLauncher(x.dim_size(0), x.flat<float>().data(), gain_, facts->flat<double>().data());
  }

 private:
  float gain_;
};

REGISTER_OP("RowFacts").Input("x: float").Output("facts: double").Attr("gain: float")
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_KERNEL_BUILDER(Name("RowFacts").Device(DEVICE_GPU), RowFactsOp);
