#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#include "soft_shrink.h"

__global__ void ShrinkKernel(const float *x, float *y, long long count, float threshold) {
  long long stride = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    y[i] = Shrink(x[i], threshold);
}

void ShrinkOnGpu(tensorflow::OpKernelContext *context, const float *x, float *y, long long count,
                 float threshold) {
  cudaStream_t stream = context->eigen_device<Eigen::GpuDevice>().stream();
  int blocks = static_cast<int>(std::min<long long>((count + 255) / 256, 4096));
  ShrinkKernel<<<blocks, 256, 0, stream>>>(x, y, count, threshold);
}
#endif
