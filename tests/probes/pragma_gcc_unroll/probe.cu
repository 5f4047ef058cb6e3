// GCC's loop pragmas in a device function shared with a CPU code base.
__device__ double sum(int n) { double t = 0;
#pragma GCC unroll 4
  for (int i = 0; i < n; i++) t += i;
  return t;
}
__global__ void k(double* o) { o[0] = sum(5); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
