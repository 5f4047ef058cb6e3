__global__ void k(double* o) { o[0] = 1; }
void other(double*, cudaStream_t);
void probe(double* out, cudaStream_t s) { other(out, s); }
