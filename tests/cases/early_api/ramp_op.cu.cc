#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#include "tensorflow/core/util/cuda_kernel_helper.h"

using namespace tensorflow;

template <typename T>
__global__ void RampKernel(dim3 size, const int64* limit, const T* x, T* y) {
  CUDA_AXIS_KERNEL_LOOP(row, size, y) {
    CUDA_AXIS_KERNEL_LOOP(column, size, x) {
      const int i = MAX(0, row * size.x) + MIN(column, 1 << 20);
      y[i] = T(float(x[i]) + std::min(max(*limit, 0LL), 3LL * row + column));
    }
  }
}

cudaStream_t StreamOf(const GPUDevice& device) { return device.stream(); }

template <typename T>
void LaunchRamp(cudaStream_t stream, int rows, int columns, const int64* limit, const T* x, T* y) {
  RampKernel<<<dim3(2, 3), dim3(8, 4), 0, stream>>>(dim3(columns, rows), limit, x, y);
}

template void LaunchRamp(cudaStream_t, int, int, const int64*, const Eigen::half*, Eigen::half*);
template void LaunchRamp(cudaStream_t, int, int, const int64*, const float*, float*);
template void LaunchRamp(cudaStream_t, int, int, const int64*, const double*, double*);
#endif
