// Enumerators with the names of undefined system macros.
#include <cstdio>
#include <cstdlib>
#undef EOF
#undef BIG_ENDIAN
#undef LITTLE_ENDIAN
enum class Order { LITTLE_ENDIAN, BIG_ENDIAN, EOF };
__global__ void k(double* o) { o[0] = int(Order::BIG_ENDIAN); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
