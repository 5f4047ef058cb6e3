#include "c.cuh"
void other(double*, cudaStream_t);
__global__ void k(double* o) { o[0] = kOffsets[threadIdx.x]; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); other(out, s); }
