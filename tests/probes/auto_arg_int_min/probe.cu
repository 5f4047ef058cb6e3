// INT_MIN as an `auto` template argument of a kernel.
#include <climits>
template <auto Init> __global__ void k(double* o) { o[0] = sizeof(Init); o[1] = Init + 0u; }
void probe(double* out, cudaStream_t s) { k<INT_MIN><<<1, 1, 0, s>>>(out); }
