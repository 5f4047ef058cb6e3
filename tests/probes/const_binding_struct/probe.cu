struct P { int a, b; };
__global__ void k(double* o) { const P p{1, 2}; const auto& [a, b] = p; o[0] = a + b; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
