// An empty functor stored with [[no_unique_address]] in a device-only template.
struct Op {}; template <class F> struct It { [[no_unique_address]] F f; int at; };
__global__ void k(double* o) { o[0] = sizeof(It<Op>); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
