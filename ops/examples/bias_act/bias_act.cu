// y = activation(x + bias), with one bias for each channel of the last axis, in one pass over
// memory. The op, its gradient, and their CPU and GPU kernels are all in this file.
#define EIGEN_USE_GPU
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace {

using namespace tensorflow;

enum class Activation { kLeakyRelu, kSwish, kTanh };

// The arithmetic for one element, shared by both devices. It is done in float whatever T is.
template <class T>
struct BiasAct {
  const T *x;
  const T *bias;
  const T *dy;  // null in the forward pass
  T *out;
  long long channels;
  Activation activation;
  float alpha;

  __host__ __device__ float Value(float v) const {
    switch (activation) {
      case Activation::kLeakyRelu: return v > 0 ? v : alpha * v;
      case Activation::kSwish: return v / (1 + expf(-v));
      default: return tanhf(v);
    }
  }

  __host__ __device__ float Slope(float v) const {
    switch (activation) {
      case Activation::kLeakyRelu: return v > 0 ? 1 : alpha;
      case Activation::kSwish: {
        float gate = 1 / (1 + expf(-v));
        return gate * (1 + v * (1 - gate));
      }
      default: return 1 - tanhf(v) * tanhf(v);
    }
  }

  __host__ __device__ void operator()(long long i) const {
    float v = static_cast<float>(x[i]) + static_cast<float>(bias[i % channels]);
    out[i] = static_cast<T>(dy ? static_cast<float>(dy[i]) * Slope(v) : Value(v));
  }
};

template <class T>
__global__ void BiasActKernel(BiasAct<T> element, long long count) {
  long long stride = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) element(i);
}

// Serves BiasAct, and BiasActGrad, which has the incoming gradient as a third input.
template <class T, bool kOnGpu>
class BiasActOp : public OpKernel {
 public:
  explicit BiasActOp(OpKernelConstruction *context) : OpKernel(context) {
    std::string name;
    OP_REQUIRES_OK(context, context->GetAttr("activation", &name));
    OP_REQUIRES_OK(context, context->GetAttr("alpha", &alpha_));
    if (name == "swish") activation_ = Activation::kSwish;
    if (name == "tanh") activation_ = Activation::kTanh;
  }

  void Compute(OpKernelContext *context) override {
    const Tensor &x = context->input(0);
    const Tensor &bias = context->input(1);
    const Tensor *dy = context->num_inputs() > 2 ? &context->input(2) : nullptr;
    OP_REQUIRES(context,
                x.dims() > 0 && bias.dims() == 1 && bias.dim_size(0) == x.dim_size(x.dims() - 1),
                errors::InvalidArgument("bias must have one entry for each channel of x"));
    OP_REQUIRES(context, !dy || dy->shape() == x.shape(),
                errors::InvalidArgument("dy must have the shape of x"));
    Tensor *out = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &out));
    long long count = x.NumElements();
    if (count == 0) return;

    BiasAct<T> element = {x.flat<T>().data(),
                          bias.flat<T>().data(),
                          dy ? dy->flat<T>().data() : nullptr,
                          out->flat<T>().data(),
                          bias.NumElements(),
                          activation_,
                          alpha_};
    if (kOnGpu) {
      // TensorFlow's own stream orders this kernel with the ops before and after it.
      cudaStream_t stream = context->eigen_device<Eigen::GpuDevice>().stream();
      int blocks = static_cast<int>(std::min<long long>((count + 255) / 256, 4096));
      BiasActKernel<T><<<blocks, 256, 0, stream>>>(element, count);
    } else {
      for (long long i = 0; i < count; i++) element(i);
    }
  }

 private:
  Activation activation_ = Activation::kLeakyRelu;
  float alpha_ = 0;
};

}  // namespace

REGISTER_OP("BiasAct")
    .Input("x: T")
    .Input("bias: T")
    .Output("y: T")
    .Attr("T: {float, half}")
    .Attr("activation: {'leaky_relu', 'swish', 'tanh'} = 'leaky_relu'")
    .Attr("alpha: float = 0.2")
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("BiasActGrad")
    .Input("x: T")
    .Input("bias: T")
    .Input("dy: T")
    .Output("dx: T")
    .Attr("T: {float, half}")
    .Attr("activation: {'leaky_relu', 'swish', 'tanh'}")
    .Attr("alpha: float")
    .SetShapeFn(shape_inference::UnchangedShape);

#define REGISTER_BOTH_DEVICES(name, T)                                          \
  REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_CPU).TypeConstraint<T>("T"), \
                          BiasActOp<T, false>);                                 \
  REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_GPU).TypeConstraint<T>("T"), BiasActOp<T, true>)

REGISTER_BOTH_DEVICES("BiasAct", float);
REGISTER_BOTH_DEVICES("BiasAct", Eigen::half);
REGISTER_BOTH_DEVICES("BiasActGrad", float);
REGISTER_BOTH_DEVICES("BiasActGrad", Eigen::half);
