// A function is declared in an inline namespace, and defined through the outer one.
namespace lib { inline namespace v2 { __host__ __device__ float gain(float); } }
struct Box { __host__ __device__ float size() const; }; using B = Box;
__device__ float lib::gain(float x) { return 2 * x; }
__global__ void k(double* o, float h) { o[0] = lib::gain(3) + h; }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o, lib::gain(5)); }
