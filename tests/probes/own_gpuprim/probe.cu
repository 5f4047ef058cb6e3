// The user has a namespace called gpuprim.
namespace gpuprim {
__device__ float twice(float x) { return 2 * x; }
}
__global__ void k(double* o) { o[0] = gpuprim::twice(2); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
