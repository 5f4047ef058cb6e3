// Host code computes with Eigen, whose SIMD nvcc turns off.
#include <Eigen/Core>
__global__ void k(double* o, float a, float b, float c) { o[0] = a; o[1] = b; o[2] = c; }
void probe(double* o, cudaStream_t s) { Eigen::ArrayXf v(101); for (int i = 0; i < 101; i++) v[i] = 1.f / (i + 3); Eigen::ArrayXf e = (v * 7).exp(); k<<<1, 1, 0, s>>>(o, v.sum(), e[1], (v * 3).tanh().eval()[2]); }
