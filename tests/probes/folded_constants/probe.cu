// What nvcc folds and what it runs, and constants that are made from others.
#include <cmath>
#include <type_traits>
const float kHalf = 0.5f; const double kThird = kHalf / 1.5; static const int kCount = kHalf * 8;
struct Shape { const int rows, cols; }; struct Made { int n = 1; };
__global__ void k(double* o) {
  o[0] = pow(1.3, 2.7); o[1] = std::pow(10., -2.); o[2] = std::log(7.f); o[3] = log10(1.3f); o[4] = logf(7.f);
  o[5] = kThird; o[6] = kCount; o[7] = 2 + std::is_pod<Shape>::value; o[8] = 2 + std::is_trivial<Made>::value;
}
const float kBraced{0.8f};
__device__ float via(float x) { return exp(x); }
template <int N> __device__ double scale() { return pow(2.1, N * 0.3) + log(N); }
__global__ void named(double* o) {
  constexpr float c = 1.7f; const double d = 1.3; float f = 2.3f; register double e = 2.3;
  o[0] = exp(c); o[1] = log(d); o[2] = exp(1.5f * 2.1); o[3] = pow(d, 2.5); o[4] = sin(f); o[5] = via(1.1f); o[6] = pow(e, d);
  o[7] = pow(c, 1.5f); o[8] = log(3); o[9] = pow(10, 0.3); o[11] = atan2(d, e); o[12] = log((float)7);
  o[13] = scale<3>(); o[14] = std::tanh(sqrtf(2.f)); o[15] = sinf(kBraced); o[16] = (std::log)(1.73f);
  auto erf = [](auto&& v) { v = v * 2; }; erf(f); o[17] = f;
}
// Its value depends on CUDA's release, so only its machine code is compared.
__global__ void unlaunched(double* o) { constexpr float c = 1.7f; float f = 2.3f; o[0] = atan2(c, f); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); named<<<1, 1, 0, s>>>(out + 9); }
