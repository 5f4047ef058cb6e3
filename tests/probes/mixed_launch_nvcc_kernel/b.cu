template <class F> __global__ void each(F f) { f(); }
void unused(double* o) { each<<<1, 1>>>([=] __device__() { o[0] = 9; }); }
__global__ void other(double* o) { o[1] = 2; }
