// The bytes of a plain string that is not ASCII.
__global__ void k(double* o) { o[0] = sizeof("é°"); o[1] = "é"[0]; o[2] = "é"[1]; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
