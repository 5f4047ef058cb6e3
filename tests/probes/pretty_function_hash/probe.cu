// A compile-time type id from __PRETTY_FUNCTION__.
template <class T> __host__ __device__ constexpr unsigned id() { unsigned h = 0; for (const char* p = __PRETTY_FUNCTION__; *p; ++p) h = h * 31 + *p; return h; }
namespace { struct Mine {}; }
__global__ void k(double* o) { constexpr unsigned a = id<float>(), b = id<Mine>(), c = id<unsigned long>(); o[0] = a; o[1] = b; o[2] = c; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
