__global__ void k(double* o);
template <class F> __global__ void each(F f) { f(); }
void other(double* o, cudaStream_t s) { k<<<2, 3, 0, s>>>(o); each<<<1, 1, 0, s>>>([=] __device__() { o[1] = 9; }); }
