// The least int64 as the identity of a max reduction.
#include <cstdint>
template <class T, T Init> __global__ void k(double* o) { o[0] = Init; }
void probe(double* out, cudaStream_t s) { k<int64_t, INT64_MIN><<<1, 1, 0, s>>>(out); }
