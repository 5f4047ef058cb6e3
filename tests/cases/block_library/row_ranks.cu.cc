// cub's block and warp levels, through the header that brings all of cub.
#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#include <cub/cub.cuh>
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {
namespace {

constexpr int kThreads = 64, kEach = 2, kWidth = kThreads * kEach;

struct Larger {
  __device__ float operator()(float a, float b) const { return a > b ? a : b; }
};

// Sorts a row, less its largest element. `places` tells where each element was; `counts` has each
// thread's running count of positive elements, times 1000, plus that count within its warp.
template <typename Place>
__global__ void RowRanksKernel(const float* x, float* sorted, Place* places, Place* counts) {
  using Sort = cub::BlockRadixSort<float, kThreads, kEach, Place>;
  using Reduce = cub::BlockReduce<float, kThreads>;
  using Scan = cub::BlockScan<Place, kThreads>;
  using WarpScan = cub::WarpScan<int>;
  using Store = cub::BlockStore<float, kThreads, kEach, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ typename Sort::TempStorage sort;
  __shared__ typename Reduce::TempStorage reduce;
  __shared__ typename Scan::TempStorage scan;
  __shared__ typename WarpScan::TempStorage warp_scans[kThreads / 32];
  __shared__ typename Store::TempStorage store;
  __shared__ float largest;

  const int row = blockIdx.x * kWidth, first = threadIdx.x * kEach;
  float keys[kEach] = {x[row + first], x[row + first + 1]};
  Place origins[kEach] = {first, first + 1};

  const int positive = (keys[0] > 0) + (keys[1] > 0);
  Place in_block;
  int in_warp;
  Scan(scan).InclusiveSum(Place(positive), in_block);
  WarpScan(warp_scans[threadIdx.x / 32]).InclusiveSum(positive, in_warp);
  counts[blockIdx.x * kThreads + threadIdx.x] = 1000 * in_block + in_warp;

  const float reduced = Reduce(reduce).Reduce(keys, Larger());
  if (threadIdx.x == 0) largest = reduced;
  Sort(sort).Sort(keys, origins);
  __syncthreads();
  for (int i = 0; i < kEach; i++) {
    keys[i] -= largest;
    places[row + first + i] = origins[i];
  }
  Store(store).Store(sorted + row, keys);
}

class RowRanksOp : public OpKernel {
 public:
  explicit RowRanksOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}

  void Compute(OpKernelContext* ctx) override {
    const Tensor& x = ctx->input(0);
    OP_REQUIRES(ctx, x.dims() == 2 && x.dim_size(0) > 0 && x.dim_size(1) == kWidth,
                errors::InvalidArgument("x must be [rows, 128]"));
    Tensor *sorted = nullptr, *places = nullptr, *counts = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, x.shape(), &sorted));
    OP_REQUIRES_OK(ctx, ctx->allocate_output(1, x.shape(), &places));
    OP_REQUIRES_OK(ctx, ctx->allocate_output(2, TensorShape({x.dim_size(0), kThreads}), &counts));
    RowRanksKernel<<<x.dim_size(0), kThreads, 0, ctx->eigen_gpu_device().stream()>>>(
        x.flat<float>().data(), sorted->flat<float>().data(), places->flat<int64>().data(),
        counts->flat<int64>().data());
  }
};

}  // namespace

REGISTER_OP("RowRanks").Input("x: float").Output("sorted: float").Output("places: int64").Output("counts: int64")
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_KERNEL_BUILDER(Name("RowRanks").Device(DEVICE_GPU), RowRanksOp);

}  // namespace tensorflow
#endif  // GOOGLE_CUDA
