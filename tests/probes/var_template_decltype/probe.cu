// The declared type of a device variable template.
#include <type_traits>
template <class T> __constant__ T coeffs[4];
__global__ void k(double* o, int n) { o[0] = n + coeffs<float>[0]; }
void probe(double* o, cudaStream_t s) { float h[4] = {1, 2, 3, 4}; cudaMemcpyToSymbolAsync(coeffs<float>, h, sizeof h, 0, cudaMemcpyHostToDevice, s); k<<<1, 1, 0, s>>>(o, std::extent<decltype(coeffs<float>)>::value); }
