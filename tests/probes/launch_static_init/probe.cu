// A global object's constructor fills a __constant__ table before probe runs.
__constant__ float table[2]; struct Fill { int rc; Fill() { float h[2] = {3, 4}; rc = cudaMemcpyToSymbol(table, h, sizeof h); } } fill;
__global__ void k(double* o, int rc) { o[0] = table[1]; o[1] = rc; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, fill.rc); }
