// Device functions of the user's own beside those of std, and two of the libraries' traits.
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <iterator>
#include <type_traits>
using namespace std;
__device__ float distance(const float3& a, const float3& b) { return fabsf(a.x - b.x); }
__device__ int next(int state) { return state * 5 + 1; }
__global__ void k(double* __restrict__ o) {
  float3 a{1, 0, 0}, b{8, 0, 0};
  o[0] = distance(a, b); o[1] = next(3); o[2] = 2 + is_scalar<decltype(o)>::value;
  o[3] = 2 + cuda::std::is_integral_v<__int128>; o[4] = cuda::std::numeric_limits<__int128>::digits;
}
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
