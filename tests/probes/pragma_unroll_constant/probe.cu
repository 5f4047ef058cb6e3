// #pragma unroll with a constant that nothing else names.
constexpr int kUnroll = 2;
__global__ void k(double* o, int n) {
#pragma unroll kUnroll
  for (int i = 0; i < n; i++) o[i] = i;
}
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, 8); }
