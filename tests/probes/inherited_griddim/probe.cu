// Inherited fields have the names of built-in variables.
struct Plan : cudaLaunchConfig_t { __host__ __device__ unsigned total() const { return gridDim.x * blockDim.x; } };
__global__ void k(double* o, unsigned n) { o[0] = n; }
void probe(double* o, cudaStream_t s) { Plan p{}; p.gridDim = 2; p.blockDim = 3; k<<<p.gridDim, p.blockDim, 0, s>>>(o, p.total()); }
