#include "c.cuh"
__global__ void k2(double* o) { o[1] = coef<int>[0]; }
void other(double* o, cudaStream_t s) { int v[2] = {3, 4}; cudaMemcpyToSymbol(coef<int>, v, sizeof v); k2<<<1, 1, 0, s>>>(o); }
