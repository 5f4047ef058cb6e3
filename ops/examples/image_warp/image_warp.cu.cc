// The GPU kernels: one thread for each pixel. They need no TensorFlow header, so this file
// compiles in a moment.
#if GOOGLE_CUDA

#include <cuda_runtime.h>

#include "image_warp.h"

namespace image_warp {
namespace {

constexpr int kThreads = 256;

struct AtomicAdd {
  __device__ void operator()(float *sum, float term) const { atomicAdd(sum, term); }
};

__device__ long long ThisPixel() {
  return static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__global__ void ForwardKernel(Warp warp, float *out) {
  if (ThisPixel() < warp.pixels) ForwardPixel(warp, ThisPixel(), out);
}

__global__ void BackwardKernel(Warp warp, const float *d_out, float *d_image, float *d_flow) {
  if (ThisPixel() < warp.pixels)
    BackwardPixel(warp, ThisPixel(), d_out, d_image, d_flow, AtomicAdd());
}

unsigned Blocks(const Warp &warp) { return (warp.pixels + kThreads - 1) / kThreads; }

}  // namespace

void ForwardOnGpu(void *stream, const Warp &warp, float *out) {
  ForwardKernel<<<Blocks(warp), kThreads, 0, static_cast<cudaStream_t>(stream)>>>(warp, out);
}

void BackwardOnGpu(void *stream, const Warp &warp, const float *d_out, float *d_image,
                   float *d_flow) {
  cudaStream_t queue = static_cast<cudaStream_t>(stream);
  cudaMemsetAsync(d_image, 0, warp.pixels * warp.channels * sizeof(float), queue);
  BackwardKernel<<<Blocks(warp), kThreads, 0, queue>>>(warp, d_out, d_image, d_flow);
}

}  // namespace image_warp

#endif  // GOOGLE_CUDA
