// A source-location default argument, as an error code.
__device__ int here(int line = __builtin_LINE()) { return line; }
__global__ void k(double* o) { o[0] = here(); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
