#include "c.cuh"
void other(double*, cudaStream_t);
__global__ void k(double* o) { o[0] = coef<int>[0]; }
void probe(double* out, cudaStream_t s) { int v[2] = {1, 2}; cudaMemcpyToSymbol(coef<int>, v, sizeof v); k<<<1, 1, 0, s>>>(out); other(out, s); }
