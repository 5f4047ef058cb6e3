// vector_size as the second attribute of a list; the kernel takes only its size.
typedef float Simd __attribute__((aligned(16), vector_size(16))); constexpr int kLanes = sizeof(Simd) / sizeof(float);
__global__ void k(double* o) { o[0] = kLanes; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
