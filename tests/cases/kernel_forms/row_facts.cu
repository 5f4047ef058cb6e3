// No TensorFlow header, and everything on the default stream.
#include <assert.h>
#include <stdio.h>
#include "row_kernels.h"
#include "parts/warp_sums.cu"

__constant__ float c_gain;
__constant__ int c_taps[3] = {3, 17, 40};
__device__ double d_offset = 0.5;
__device__ double d_scratch[2];

namespace {
__global__ void tap(const float* x, double* out) {
  assert(blockDim.x == kWidth);
  if (blockDim.x != kWidth) printf("a block of %d threads\n", blockDim.x);
  if (threadIdx.x != 0) return;
  out[blockIdx.x] = d_offset;
  for (int column : c_taps) out[blockIdx.x] += c_gain * x[blockIdx.x * kWidth + column];
}

__global__ void tap(const float* x, int column, double* out) {
  if (threadIdx.x == column) out[blockIdx.x] = x[blockIdx.x * kWidth + column] + d_scratch[1];
}
}  // namespace

namespace facts_of::detail {
// The product of a row with its mirror image.
template <typename Sum, int Width>
static __global__ void mirror(const float* __restrict__ x, Sum* out) {
  extern __shared__ __align__(8) unsigned char bytes[];
  Sum* row = reinterpret_cast<Sum*>(bytes);
  row[threadIdx.x] = x[blockIdx.x * Width + threadIdx.x];
  __syncthreads();
  atomicAdd(out + blockIdx.x, row[threadIdx.x] * row[last_of(Width) - threadIdx.x]);
}
}  // namespace facts_of::detail

template <typename... Columns>
__global__ void add_columns(const float* x, double* out, Columns... columns) {
  auto at = [&](int column) { return double(x[blockIdx.x * kWidth + column]); };
  if (threadIdx.x == 0) out[blockIdx.x] = (at(columns) + ...);
}

__global__ void fill(double* out, double value = 7) {
  if (threadIdx.x == 0) out[blockIdx.x] = value;
}

// Atomics on what TensorFlow's int64 and uint64 are now.
__global__ void wide_atomics(double* out) {
  __shared__ unsigned long sum, first;
  __shared__ long least;
  if (threadIdx.x == 0) sum = first = least = 0;
  __syncthreads();
  atomicAdd(&sum, 1UL << 33);
  atomicCAS(&first, 0, 5);
  atomicMin(&least, -(long)threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = (sum >> 33) + 1000. * first + 10000. * least;
}

void RowFactsLauncher(int rows, const float* x, float gain, double* facts) {
  const double scratch[2] = {0, twice(gain)};
  cudaMemcpyToSymbol(c_gain, &gain, sizeof(gain));
  cudaMemcpyToSymbol(d_scratch, scratch, sizeof(scratch));
  cudaMemset(facts, 0, 13 * rows * sizeof(double));

  FOR_EACH_ROW(pick_end<End::kFirst>, x, facts);
  FOR_EACH_ROW(pick_end<End::kLast>, x, facts + rows);
  FOR_EACH_ROW(fold_least, x, facts + 2 * rows);
  FOR_EACH_ROW(fold_most, x, facts + 3 * rows);
  FOR_EACH_ROW(sum_row, x, facts + 4 * rows);
  vote_row<<<rows, 32>>>(x, facts + 5 * rows);
  trade_lanes<<<dim3(rows), dim3(32, 1, 1)>>>(x, facts + 6 * rows);
  FOR_EACH_ROW(tap, x, facts + 7 * rows);
  FOR_EACH_ROW(tap, x, 9, facts + 8 * rows);
  facts_of::detail::mirror<double, kWidth><<<rows, kWidth, kWidth * sizeof(double)>>>(x, facts + 9 * rows);
  FOR_EACH_ROW(add_columns, x, facts + 10 * rows, 1, 2L, 'A' - 5);
  FOR_EACH_ROW(fill, facts + 11 * rows);
  FOR_EACH_ROW(wide_atomics, facts + 12 * rows);
  cudaThreadSynchronize();
}
