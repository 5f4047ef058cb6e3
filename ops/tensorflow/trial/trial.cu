// The op of trial.cc, with a GPU kernel too.
#define EIGEN_USE_GPU
#include "trial.cc"

__global__ void TrialKernel(const float *x, float *y) {
  y[threadIdx.x] = 2 * x[threadIdx.x] + threadIdx.x;
}

void OnGpu(OpKernelContext *c, const float *x, float *y, int n) {
  TrialKernel<<<1, n, 0, c->eigen_device<Eigen::GpuDevice>().stream()>>>(x, y);
}

REGISTER_KERNEL_BUILDER(Name("OpkilnTrial").Device(DEVICE_GPU), Trial<OnGpu>);
