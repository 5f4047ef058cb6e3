// wide literals with a letter outside ASCII
__global__ void k(double* o) { o[0]=sizeof(L"é"); o[1]=L'é'; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
