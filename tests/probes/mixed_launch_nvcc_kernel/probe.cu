__global__ void other(double* o);
__global__ void k(double* o) { o[0] = 1; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); other<<<2, 3, 0, s>>>(out); }
