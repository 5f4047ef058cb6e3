// #undef of maths functions that are no macros.
#include <cmath>
#undef isnan
#undef isinf
#undef signbit
#undef pow
__global__ void k(double* o, float x) { o[0] = sizeof(isnan(x)); o[1] = sizeof(pow(x, 2)); o[2] = pow(4097.f, 2); }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o, 1.1f); }
