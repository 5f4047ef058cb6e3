// Designated initialisers and a compound literal in a kernel.
struct P { int a; float b; };
__global__ void k(double* o) { P p = {.a = 1, .b = 2}; P q = (P){3, 4}; o[0] = p.b + q.a; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
