// A launch whose configuration calls a template that ends in >>>.
template <class T> struct Vec { T v[2]; }; template <class T> int threads() { return sizeof(T); }
__global__ void k(double* o) { o[threadIdx.x] = 1; }
void probe(double* out, cudaStream_t s) { k<<<1, threads<Vec<Vec<float>>>(), 0, s>>>(out); }
