// The macros that name files and count includes.
#include "sub/id.h"
constexpr int base(const char* s) { int n = 0; for (; *s; s++) n = *s == '/' ? 0 : n + 1; return n; }
__global__ void k(double* o) { o[0] = base(__FILE__); o[1] = base(__BASE_FILE__); o[2] = __INCLUDE_LEVEL__ + 2; o[3] = kLevel + 2; o[4] = sizeof(__FILE_NAME__); o[5] = kLine; }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o); }
