// An enumerator has the name of a built-in variable.
struct Cfg { enum { warpSize = 32 }; __host__ __device__ static int warps(int n) { return (n + warpSize - 1) / warpSize; } };
__global__ void k(double* o) { o[0] = Cfg::warps(blockDim.x); }
void probe(double* o, cudaStream_t s) { k<<<Cfg::warps(70), 1, 0, s>>>(o); }
