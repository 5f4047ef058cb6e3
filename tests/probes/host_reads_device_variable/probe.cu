// Host code that names a device variable gets a copy of its own, which only a constant initialises.
__device__ int n = 5; __constant__ float c[2] = {1, 2}; __device__ const int m = 7; __constant__ const float t[2] = {3, 4}; __device__ constexpr float u[2] = {5, 6};
__global__ void k(double* o, int a, float b, int d, float e, float f) { o[0] = a; o[1] = b; o[2] = d; o[3] = e; o[4] = n + c[0] + f; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, n, c[1], m, t[1], u[1]); }
