// As ops were written for TensorFlow 1.2: one file registers every GPU type of that time, and the
// other instantiates them by hand. The result is [2, rows, columns]; check.py says what it holds.
#define EIGEN_USE_GPU
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/platform/stream_executor.h"
#include "tensorflow/core/util/cuda_kernel_helper.h"

using namespace tensorflow;
namespace gpu = perftools::gputools;

REGISTER_OP("Ramp").Input("x: T").Output("y: T").Attr("T: {half, float, double}");

template <typename T>
void LaunchRamp(cudaStream_t stream, int rows, int columns, const int64* limit, const T* x, T* y);

template <typename T>
class RampOp : public OpKernel {
 public:
  explicit RampOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}
  void Compute(OpKernelContext* ctx) override {
    const Tensor& x = ctx->input(0);
    const int rows = x.dim_size(0), columns = x.dim_size(1), bytes = x.TotalBytes();
    Tensor* y = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({2, rows, columns}), &y))
    gpu::Stream* stream = ctx->op_device_context()->stream();
    int major = 0, minor = 0;
    stream->parent()->GetDeviceDescription().cuda_compute_capability(&major, &minor);
    OP_REQUIRES(ctx, major >= 3 && minor >= 0, errors::Internal("no compute capability"))

    Allocator* allocator = ctx->device()->GetAllocator(AllocatorAttributes());
    const int64 limit = std::max(x.dim_size(0), 100LL);
    int64* on_gpu = allocator->Allocate<int64>(1);
    gpu::DeviceMemoryBase limit_memory(on_gpu, sizeof limit);
    stream->ThenMemcpy(&limit_memory, &limit, sizeof limit);
    T* first = y->flat<T>().data();
    LaunchRamp(GetCudaStream(ctx), rows, columns, on_gpu, x.flat<T>().data(), first);

    // The second half is a copy of the first, with one row of zeros and one of a pattern.
    T* second = first + rows * columns;
    const int row = columns * sizeof(T);
    gpu::DeviceMemoryBase from(first, bytes), to(second, bytes), next_row(second + columns, row);
    stream->ThenMemcpyD2D(&to, from, bytes).ThenMemZero(&to, row).ThenMemset32(&next_row, 0x3c003c00, row);
    OP_REQUIRES_OK(ctx, stream->BlockHostUntilDone());
    allocator->Deallocate(on_gpu, 1);
    OP_REQUIRES(ctx, stream->ok(), errors::Internal("the stream failed"));
  }
};

#define REGISTER(T) REGISTER_KERNEL_BUILDER(Name("Ramp").Device(DEVICE_GPU).TypeConstraint<T>("T"), RampOp<T>);
TF_CALL_GPU_NUMBER_TYPES(REGISTER);
