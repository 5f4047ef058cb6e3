// An op whose XLA kernel, for float alone, differs from its ordinary one.
#include "tensorflow/compiler/tf2xla/xla_op_kernel.h"
#include "tensorflow/compiler/tf2xla/xla_op_registry.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
using namespace tensorflow;

REGISTER_OP("Own")
    .Input("x: T")
    .Output("y: T")
    .Attr("T: {float, double}")
    .SetShapeFn(shape_inference::UnchangedShape);

struct Same : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext *c) override { c->set_output(0, c->input(0)); }
};
REGISTER_KERNEL_BUILDER(Name("Own").Device(DEVICE_CPU), Same);

struct Squared : XlaOpKernel {
  using XlaOpKernel::XlaOpKernel;
  void Compile(XlaOpKernelContext *c) override { c->SetOutput(0, c->Input(0) * c->Input(0)); }
};
REGISTER_XLA_OP(Name("Own").TypeConstraint("T", DT_FLOAT), Squared);
