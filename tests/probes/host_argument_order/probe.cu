// nvcc's host compiler, g++, evaluates arguments from right to left.
static int n; static int next() { return ++n; }
__global__ void k(double* o, int a, int b) { o[0] = a; o[1] = b; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, next(), next()); }
