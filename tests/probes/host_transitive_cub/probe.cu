// Host code relies on the standard headers that cub.cuh brings.
#include <cub/cub.cuh>
__global__ void k(double* o, int n) { using R = cub::WarpReduce<int>; __shared__ R::TempStorage t; o[0] = R(t).Sum(n); }
void probe(double* out, cudaStream_t s) {
  std::ostream* log = &std::cerr;
  k<<<1, 32, 0, s>>>(out, log != nullptr); }
