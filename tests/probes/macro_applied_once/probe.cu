// A macro that names itself is applied once, also in <<<>>>, and a later header still sees it.
enum { __CUDA_NO_HALF_CONVERSIONS__ = 1 };
#define __CUDA_NO_HALF_CONVERSIONS__ __CUDA_NO_HALF_CONVERSIONS__
constexpr int kStrict = __CUDA_NO_HALF_CONVERSIONS__;
const int threads = 4;
#define threads (threads * 2)
__global__ void count(double* out) { out[0] = blockDim.x; }
void first(double* out, cudaStream_t stream) { count<<<1, threads, 0, stream>>>(out); }
#include <cuda_fp16.h>
#include <type_traits>
enum Flag : int { kSign = -2147483647 - 1 };
template <auto V> __global__ void k(double* out) { out[1] = kStrict; out[2] = std::is_convertible<float, __half>::value; out[3] = std::is_enum<decltype(V)>::value; }
void probe(double* out, cudaStream_t stream) { first(out, stream); k<kSign><<<1, 1, 0, stream>>>(out); }
