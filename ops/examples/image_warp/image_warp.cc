// The ops and their CPU kernels. image_warp.cu.cc has the GPU's.
#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#endif

#include "image_warp.h"

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace image_warp {
namespace {

using namespace tensorflow;

struct Cpu {
  static void Forward(OpKernelContext *, const Warp &warp, float *out) {
    for (long long pixel = 0; pixel < warp.pixels; pixel++) ForwardPixel(warp, pixel, out);
  }

  static void Backward(OpKernelContext *, const Warp &warp, const float *d_out, float *d_image,
                       float *d_flow) {
    std::fill_n(d_image, warp.pixels * warp.channels, 0.0f);
    for (long long pixel = 0; pixel < warp.pixels; pixel++)
      BackwardPixel(warp, pixel, d_out, d_image, d_flow, [](float *sum, float t) { *sum += t; });
  }
};

#if GOOGLE_CUDA
struct Gpu {
  static void Forward(OpKernelContext *context, const Warp &warp, float *out) {
    ForwardOnGpu(context->eigen_device<Eigen::GpuDevice>().stream(), warp, out);
  }

  static void Backward(OpKernelContext *context, const Warp &warp, const float *d_out,
                       float *d_image, float *d_flow) {
    BackwardOnGpu(context->eigen_device<Eigen::GpuDevice>().stream(), warp, d_out, d_image, d_flow);
  }
};
#endif

// Fills `warp` from the first two inputs, or fails the op.
void ReadInputs(OpKernelContext *context, Warp *warp) {
  const Tensor &image = context->input(0);
  const Tensor &flow = context->input(1);
  OP_REQUIRES(context, image.dims() == 4,
              errors::InvalidArgument("image must be [batch, height, width, channels]"));
  TensorShape expected = image.shape();
  expected.set_dim(3, 2);
  OP_REQUIRES(context, flow.shape() == expected,
              errors::InvalidArgument("flow must have the shape ", expected.DebugString()));
  *warp = {image.flat<float>().data(),
           flow.flat<float>().data(),
           flow.NumElements() / 2,
           static_cast<int>(image.dim_size(1)),
           static_cast<int>(image.dim_size(2)),
           static_cast<int>(image.dim_size(3))};
}

template <class Device>
class ImageWarpOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext *context) override {
    Warp warp;
    ReadInputs(context, &warp);
    if (!context->status().ok()) return;
    Tensor *out = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &out));
    if (warp.pixels > 0) Device::Forward(context, warp, out->flat<float>().data());
  }
};

template <class Device>
class ImageWarpGradOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext *context) override {
    Warp warp;
    ReadInputs(context, &warp);
    if (!context->status().ok()) return;
    const Tensor &d_out = context->input(2);
    OP_REQUIRES(context, d_out.shape() == context->input(0).shape(),
                errors::InvalidArgument("d_out must have the shape of image"));
    Tensor *d_image = nullptr, *d_flow = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &d_image));
    OP_REQUIRES_OK(context, context->allocate_output(1, context->input(1).shape(), &d_flow));
    if (warp.pixels > 0)
      Device::Backward(context, warp, d_out.flat<float>().data(), d_image->flat<float>().data(),
                       d_flow->flat<float>().data());
  }
};

REGISTER_OP("ImageWarp")
    .Input("image: float")
    .Input("flow: float")
    .Output("out: float")
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("ImageWarpGrad")
    .Input("image: float")
    .Input("flow: float")
    .Input("d_out: float")
    .Output("d_image: float")
    .Output("d_flow: float")
    .SetShapeFn([](shape_inference::InferenceContext *shapes) {
      shapes->set_output(1, shapes->input(1));
      return shape_inference::UnchangedShape(shapes);
    });

REGISTER_KERNEL_BUILDER(Name("ImageWarp").Device(DEVICE_CPU), ImageWarpOp<Cpu>);
REGISTER_KERNEL_BUILDER(Name("ImageWarpGrad").Device(DEVICE_CPU), ImageWarpGradOp<Cpu>);
#if GOOGLE_CUDA
REGISTER_KERNEL_BUILDER(Name("ImageWarp").Device(DEVICE_GPU), ImageWarpOp<Gpu>);
REGISTER_KERNEL_BUILDER(Name("ImageWarpGrad").Device(DEVICE_GPU), ImageWarpGradOp<Gpu>);
#endif

}  // namespace
}  // namespace image_warp
