"""Small op sources, laid out as repositories lay them out."""

_HOST = """\
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
using namespace tensorflow;

%(declaration)s
struct %(op)sOp : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    Tensor* y = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape(), &y));
    const float* in = context->input(0).flat<float>().data();
    float* out = y->flat<float>().data();
    %(body)s
  }
};
REGISTER_OP("%(op)s").Input("x: float").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("%(op)s").Device(%(device)s), %(op)sOp);
"""


def scale(factor, op="Scale", device="DEVICE_CPU"):
    """An op that multiplies a scalar."""
    body = f"*out = *in * {factor};"
    return _HOST % {"op": op, "device": device, "declaration": "", "body": body}


# An op that adds 7 through its partner file, so it loads only where both are linked.
SHIFT_HOST = _HOST % {
    "op": "Shift",
    "device": "DEVICE_CPU",
    "declaration": "float ShiftAmount();",
    "body": "*out = *in + ShiftAmount();",
}
SHIFT_CUDA = """\
__global__ void ShiftKernel(float* x) { x[threadIdx.x] += 7; }
void LaunchShift(float* x) { ShiftKernel<<<1, 32>>>(x); }
float ShiftAmount() { return 7; }
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
