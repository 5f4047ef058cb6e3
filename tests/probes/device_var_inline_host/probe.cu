#include <unistd.h>
namespace { __device__ int hits; }
__constant__ float timezone_gain; __device__ int counter;
__global__ void k(double* o) { o[0] = hits + counter + timezone_gain; }
int bump();
void probe(double* out, cudaStream_t s) { int v = bump(); cudaMemcpyToSymbol(counter, &v, 4); v = bump(); cudaMemcpyToSymbol(hits, &v, 4); k<<<1, 1, 0, s>>>(out); }
