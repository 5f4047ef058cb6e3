// Gets its stream from StreamExecutor, and uses CUDA's int4 under `using namespace tensorflow`.
#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#include "cuda/include/cuda_runtime.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/util/cuda_kernel_helper.h"
#include "tensorflow/stream_executor/stream.h"
#include "third_party/gpus/cuda/include/cuda_fp16.h"

using namespace tensorflow;

__global__ void QuadSumKernel(int n, const int4* x, float* sums) {
  GPU_1D_KERNEL_LOOP(i, n) {
    const int4 quad = x[i];
    sums[i] = min(quad.x + quad.y + quad.z + quad.w, kint32max);
  }
}

class QuadSumOp : public OpKernel {
 public:
  explicit QuadSumOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}
  void Compute(OpKernelContext* ctx) override {
    const int n = ctx->input(0).NumElements() / 4;
    Tensor* sums = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({n}), &sums));
    perftools::gputools::Stream* executor = ctx->op_device_context()->stream();
    const cudaStream_t& stream =
        *reinterpret_cast<const cudaStream_t*>(executor->implementation()->GpuStreamMemberHack());
    OP_REQUIRES(ctx, stream == ctx->eigen_gpu_device().stream(), errors::Internal("another stream"));
    using perftools::gputools::cuda::CUDAStream;
    OP_REQUIRES(ctx, stream == ((CUDAStream*)executor->implementation())->cuda_stream() &&
                     stream == perftools::gputools::cuda::AsCUDAStream(executor)->cuda_stream() &&
                     stream == se::gpu::AsGpuStreamValue(executor), errors::Internal("another stream"));
    const Eigen::GpuDevice& device = ctx->eigen_gpu_device();
    OP_REQUIRES(ctx, device.getNumCudaMultiProcessors() > 0 && device.maxCudaThreadsPerBlock() == 1024 &&
                     device.maxCudaThreadsPerMultiProcessor() >= 1024, errors::Internal("another device"));
    GpuLaunchConfig config = GetGpuLaunchConfig(n, ctx->eigen_gpu_device());
    QuadSumKernel<<<config.block_count, config.thread_per_block, 0, stream>>>(
        n, reinterpret_cast<const int4*>(ctx->input(0).flat<int32>().data()), sums->flat<float>().data());
    cudaThreadSynchronize();
  }
};
REGISTER_KERNEL_BUILDER(Name("QuadSum").Device(DEVICE_GPU), QuadSumOp);
#endif
