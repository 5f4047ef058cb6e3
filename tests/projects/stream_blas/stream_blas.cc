// StreamExecutor's ThenBlas* and ThenFft, which TensorFlow removed. Matrices are square, and BLAS
// reads them by columns.
#define EIGEN_USE_GPU
#include <complex>
#include <vector>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/platform/stream_executor.h"

using namespace tensorflow;

template <class T>
se::DeviceMemory<T> Memory(const Tensor& tensor, int offset = 0) {
  T* data = const_cast<T*>(tensor.flat<T>().data()) + offset;
  return se::DeviceMemory<T>(se::DeviceMemoryBase(data, (tensor.NumElements() - offset) * sizeof(T)));
}

class TensorScratch : public se::ScratchAllocator {
 public:
  explicit TensorScratch(OpKernelContext* ctx) : ctx_(ctx) {}
  int64 GetMemoryLimitInBytes(se::Stream*) override { return 1 << 28; }
  se::port::StatusOr<se::DeviceMemory<uint8>> AllocateBytes(se::Stream*, int64 bytes) override {
    held_.emplace_back();
    SE_RETURN_IF_ERROR(ctx_->allocate_temp(DT_UINT8, TensorShape({bytes}), &held_.back()));
    return Memory<uint8>(held_.back());
  }

 private:
  OpKernelContext* ctx_;
  std::vector<Tensor> held_;
};

// a and b are [2, n, n]. check.py says what each result is.
template <class T>
class StreamBlasOp : public OpKernel {
 public:
  explicit StreamBlasOp(OpKernelConstruction* ctx) : OpKernel(ctx) {
    OP_REQUIRES_OK(ctx, ctx->GetAttr("call", &call_));
  }
  void Compute(OpKernelContext* ctx) override {
    Tensor* out = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, ctx->input(0).shape(), &out));
    const int n = out->dim_size(1), nn = n * n;
    auto a = Memory<T>(ctx->input(0)), a1 = Memory<T>(ctx->input(0), nn);
    auto b = Memory<T>(ctx->input(1)), b1 = Memory<T>(ctx->input(1), nn);
    auto c = Memory<T>(*out), c1 = Memory<T>(*out, nn);
    std::vector<se::DeviceMemory<T>*> as{&a, &a1}, bs{&b, &b1}, cs{&c, &c1};
    const auto plain = se::blas::Transpose::kNoTranspose, turned = se::blas::Transpose::kTranspose;
    TensorScratch scratch(ctx);
    se::Stream* stream = ctx->op_device_context()->stream();
    stream->ThenMemcpy(&c, b, b.size());
    if (call_ == "gemm")
      OP_REQUIRES_OK(ctx, stream->ThenBlasGemm(plain, turned, n, n, n, 2.0, a, n, b, n, 1, &c, n));
    if (call_ == "short_gemm") stream->ThenBlasGemm(plain, plain, n, n, n, a, n, b, n, &c, n);
    if (call_ == "strided")
      stream->ThenBlasGemmStridedBatched(plain, plain, n, n, n, 1, a, n, nn, b, n, nn, 0, &c, n, nn, 2);
    if (call_ == "batched") stream->ThenBlasGemmBatched(plain, plain, n, n, n, 1, as, n, bs, n, 0, cs, n, 2);
    if (call_ == "scratch")
      stream->ThenBlasGemmBatchedWithScratch(plain, plain, n, n, n, T(1), as, n, bs, n, T(0), cs, n, 2, &scratch);
    if (call_ == "gemv") stream->ThenBlasGemv(turned, n, n, T(1), a, n, b, 1, T(0), &c, 1);
    if (call_ == "trsm")
      stream->ThenBlasTrsm(se::blas::Side::kLeft, se::blas::UpperLower::kLower, plain,
                           se::blas::Diagonal::kUnit, n, n, T(1), a, n, &c, n);
    if (call_ == "axpy") stream->ThenBlasScal(2 * nn, T(3), &c, 1).ThenBlasAxpy(2 * nn, 2, a, 1, &c, 1);
    if (call_ == "swap") stream->ThenBlasCopy(nn, a, 1, &c, 1).ThenBlasSwap(nn, &c, 1, &c1, 1);
    if (call_ == "ger") stream->ThenBlasGer(n, n, 1, a, 1, a1, 1, &c, n);
    if (call_ == "sums") {
      auto second = Memory<T>(*out, 1), third = Memory<T>(*out, 2);
      stream->ThenBlasDot(nn, a, 1, b, 1, &c).ThenBlasNrm2(nn, a, 1, &second).ThenBlasAsum(nn, a, 1, &third);
    }
    if (call_ == "fft") {
      uint64 count = nn;
      const auto type = sizeof(T) == 4 ? se::fft::Type::kC2CForward : se::fft::Type::kZ2ZForward;
      auto plan = stream->parent()->AsFft()->CreateBatchedPlanWithScratchAllocator(
          stream, 1, &count, &count, 1, count, &count, 1, count, type, false, 1, &scratch);
      se::DeviceMemory<std::complex<T>> from(a), to(c);
      OP_REQUIRES(ctx, stream->ThenFft(plan.get(), from, &to).ok(), errors::Internal("no FFT"));
      OP_REQUIRES_OK(ctx, stream->BlockHostUntilDone());
    }
  }

 private:
  string call_;
};

REGISTER_OP("StreamBlas").Input("a: T").Input("b: T").Output("c: T").Attr("T: {float, double}")
    .Attr("call: string").SetShapeFn(shape_inference::UnchangedShape);
REGISTER_KERNEL_BUILDER(Name("StreamBlas").Device(DEVICE_GPU).TypeConstraint<float>("T"), StreamBlasOp<float>);
REGISTER_KERNEL_BUILDER(Name("StreamBlas").Device(DEVICE_GPU).TypeConstraint<double>("T"), StreamBlasOp<double>);
