// A function-like system macro is undefined and replaced, in device code.
#include <cassert>
#undef assert
__global__ void k(double* o) { int failures = 0; auto assert = [&](bool ok) { failures += !ok; }; assert(sizeof(int) == 2); o[0] = failures; }

void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
