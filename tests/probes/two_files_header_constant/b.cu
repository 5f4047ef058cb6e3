#include "c.cuh"
__global__ void k2(double* o) { o[1] = kOffsets[threadIdx.x + 2]; }
void other(double* o, cudaStream_t s) { k2<<<1, 1, 0, s>>>(o); }
