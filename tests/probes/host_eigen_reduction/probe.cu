// Host code computes with Eigen, which under nvcc has no SIMD, other formulas and its own array class.
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>
#include <array>
template <class T> __host__ __device__ int kind(const T&) { return 1; }
template <class T, size_t N> __host__ __device__ int kind(const std::array<T, N>&) { return 2; }
__global__ void k(double* o, float a, float b, float c) { o[0] = a; o[1] = b; o[2] = c; }
__global__ void more(double* o, float a, float b, float c, int d) {
  o[3] = a; o[4] = b; o[5] = c; o[6] = d;
  o[7] = kind(Eigen::array<int, 2>{{1, 2}});
  o[8] = sizeof(Eigen::DSizes<long, 0>);
  o[9] = Eigen::TensorMap<Eigen::Tensor<float, 2>>::NumIndices - 3u > 0;
}
static float total(const Eigen::Tensor<float, 1>* t) { Eigen::Tensor<float, 0> r = t->sum(); return r(); }
void probe(double* o, cudaStream_t s) {
  Eigen::ArrayXf v(101); for (int i = 0; i < 101; i++) v[i] = 1.f / (i + 3);
  Eigen::ArrayXf e = (v * 7).exp(); k<<<1, 1, 0, s>>>(o, v.sum(), e[1], (v * 3).tanh().eval()[2]);
  volatile float x = 0.3f;
  Eigen::Tensor<float, 1> t(100); for (int i = 0; i < 100; i++) t(i) = x / (i + 1);
  more<<<1, 1, 0, s>>>(o, total(&t), Eigen::numext::tanh(float(x)), Eigen::numext::exp(std::complex<float>(x, 3 * x)).imag(), kind(Eigen::array<int, 2>{{1, 2}}));
}
