// Host code gets CUDA's erfinv and min, though another file has C++ functions of those names.
static __global__ void put(double* o, double a, int b) { o[0] = a > 1.16 && a < 1.17; o[1] = b; }
void probe(double* out, cudaStream_t s) { double (*volatile f)(double) = erfinv; int (*volatile g)(int, int) = min; put<<<1, 1, 0, s>>>(out, f(0.9), g(3, 4)); }
