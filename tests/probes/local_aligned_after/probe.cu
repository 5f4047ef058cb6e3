// A struct local to a kernel with __align__ after its brace.
__global__ void k(double* o) { struct V { float x, y, z; } __align__(16); o[0] = sizeof(V); o[1] = alignof(V); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
