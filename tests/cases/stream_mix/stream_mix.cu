// Ops that spread dependent steps over TensorFlow's stream, the default one and one of their own.
#define EIGEN_USE_GPU
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

// Few threads, so that each step is slow enough to be overtaken.
__global__ void Step(int n, const float* x, float add, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = 2 * x[i] + add;
}

// y = 2 (2 (2 (2 x + 1) + 2) + 3) + 4
static void FourSteps(OpKernelContext* ctx, float* y) {
  const int n = ctx->input(0).NumElements();
  cudaStream_t theirs = ctx->eigen_gpu_device().stream(), own;
  cudaStreamCreate(&own);  // blocking: ordered with the default stream
  Step<<<2, 128, 0, theirs>>>(n, ctx->input(0).flat<float>().data(), 1, y);
  Step<<<64, 128>>>(n, y, 2, y);
  Step<<<2, 128, 0, own>>>(n, y, 3, y);
  Step<<<1, 1>>>(0, y, 0, y);
  Step<<<64, 128, 0, theirs>>>(n, y, 4, y);
  cudaStreamDestroy(own);
}

struct StreamMixOp : OpKernel {
  explicit StreamMixOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}
  void Compute(OpKernelContext* ctx) override {
    Tensor* y = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, ctx->input(0).shape(), &y));
    FourSteps(ctx, y->flat<float>().data());
  }
};

struct StreamMixAsyncOp : AsyncOpKernel {
  explicit StreamMixAsyncOp(OpKernelConstruction* ctx) : AsyncOpKernel(ctx) {}
  void ComputeAsync(OpKernelContext* ctx, DoneCallback done) override {
    Tensor* y = nullptr;
    OP_REQUIRES_OK_ASYNC(ctx, ctx->allocate_output(0, ctx->input(0).shape(), &y), done);
    FourSteps(ctx, y->flat<float>().data());
    done();
  }
};

// Ignores the outcome of its launch, as many ops do.
struct UncheckedLaunchOp : OpKernel {
  explicit UncheckedLaunchOp(OpKernelConstruction* ctx) : OpKernel(ctx) {
    OP_REQUIRES_OK(ctx, ctx->GetAttr("threads", &threads));
  }
  void Compute(OpKernelContext* ctx) override {
    const int n = ctx->input(0).NumElements();
    Tensor* y = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, ctx->input(0).shape(), &y));
    Step<<<n / threads, threads>>>(n, ctx->input(0).flat<float>().data(), 0, y->flat<float>().data());
    cudaGetLastError();
  }
  int threads;
};

REGISTER_OP("StreamMix").Input("x: float").Output("y: float").SetShapeFn(shape_inference::UnchangedShape);
REGISTER_OP("StreamMixAsync").Input("x: float").Output("y: float").SetShapeFn(shape_inference::UnchangedShape);
REGISTER_OP("UncheckedLaunch").Input("x: float").Output("y: float").Attr("threads: int");
REGISTER_KERNEL_BUILDER(Name("StreamMix").Device(DEVICE_GPU), StreamMixOp);
REGISTER_KERNEL_BUILDER(Name("StreamMixAsync").Device(DEVICE_GPU), StreamMixAsyncOp);
REGISTER_KERNEL_BUILDER(Name("UncheckedLaunch").Device(DEVICE_GPU), UncheckedLaunchOp);
