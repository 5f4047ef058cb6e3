// An unscoped enum argument converted, compared and divided.
enum Level { L0, L1, L2, L3 }; __device__ int which(int) { return 1; } __device__ int which(unsigned) { return 2; }
__global__ void k(double* o, Level l) { o[0] = l; o[1] = which(l); o[2] = l / 2; o[3] = (long long)l; o[4] = l < L2; o[5] = __underlying_type(Level)(-1); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, L3); }
