// __func__ in a lambda
__global__ void k(double* o) { o[4]=[]{return sizeof(__func__);}(); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
