// What nvcc folds and what it runs, and constants that are made from others.
#include <cmath>
#include <type_traits>
const float kHalf = 0.5f; const double kThird = kHalf / 1.5; static const int kCount = kHalf * 8;
struct Shape { const int rows, cols; }; struct Made { int n = 1; };
__global__ void k(double* o) {
  o[0] = pow(1.3, 2.7); o[1] = std::pow(10., -2.); o[2] = std::log(7.f); o[3] = log10(1.3f); o[4] = logf(7.f);
  o[5] = kThird; o[6] = kCount; o[7] = 2 + std::is_pod<Shape>::value; o[8] = 2 + std::is_trivial<Made>::value;
}
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
