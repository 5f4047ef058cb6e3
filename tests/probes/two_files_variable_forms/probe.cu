#include "c.cuh"
static __global__ void k(double* o) { o[0] = n::c[1] + g + t<int> + t<float> + anon.a + in_c; }
void b(double*, cudaStream_t);
void probe(double* o, cudaStream_t s) { int v[2] = {5, 4}; cudaMemcpyToSymbol(n::c, v, 8); cudaMemcpyToSymbol(g, v, 4); cudaMemcpyToSymbol(t<int>, v, 4); cudaMemcpyToSymbol(t<float>, v, 4); cudaMemcpyToSymbol(in_c, v, 4); k<<<1, 1, 0, s>>>(o); b(o + 1, s); }
