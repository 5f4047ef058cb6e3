// Included by row_facts.cu, and written for a GPU from before 2016: it has its own atomicAdd and
// __shfl_down for double, and warp intrinsics without _sync.

__device__ double atomicAdd(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  for (unsigned long long seen = *bits;;) {
    const double before = __longlong_as_double(seen);
    const unsigned long long found = atomicCAS(bits, seen, __double_as_longlong(before + value));
    if (found == seen) return before;
    seen = found;
  }
}

__device__ inline double __shfl_down(double value, unsigned delta, int width = 32) {
  return __hiloint2double(__shfl_down(__double2hiint(value), delta, width),
                          __shfl_down(__double2loint(value), delta, width));
}

__global__ void sum_row(const float* x, double* out) {
  double sum = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(out + blockIdx.x, sum);
}

// Over the first 32: how many are positive, plus 100 if any is over 2, plus 1000 if all are over -2.
__global__ void __launch_bounds__(32) vote_row(const float* x, double* out) {
  const float v = x[blockIdx.x * kWidth + threadIdx.x];
  const int votes = __popc(__ballot(v > 0)) + 100 * !!__any(v > 2) + 1000 * !!__all(v > -2);
  if (threadIdx.x == 0) out[blockIdx.x] = votes;
}

// x[7] + x[5 ^ 3] - x[5 - 4], as lane 5 sees them.
extern "C" __global__ void trade_lanes(const float* x, double* out) {
  const float v = x[blockIdx.x * kWidth + threadIdx.x];
  const float mixed = __shfl(v, 7) + __shfl_xor(v, 3) - __shfl_up(v, 4);
  if (threadIdx.x == 5) out[blockIdx.x] = mixed;
}
