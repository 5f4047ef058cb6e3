// Host code: what libcu++ knows only under a CUDA compiler, and powers that clang++ would rewrite.
// The kernel divides complex floats, which libcu++ does in another way under NVRTC.
#include <cuda_fp16.h>
#include <cmath>
#include <cuda/atomic>
#include <cuda/std/complex>
#include <cuda/std/limits>
__global__ void store(double* o, double v) { *o = v; }
__global__ void divide(double* o, float x) {
  const auto z = cuda::std::complex<float>(x, 2) / cuda::std::complex<float>(3, x);
  o[0] = z.real(); o[1] = z.imag();
}
void probe(double* out, cudaStream_t stream) {
  volatile float x = 7.3f;
  cuda::atomic<int> count(2);
  count.fetch_add(3);
  const double values[] = {
      __half2float(cuda::std::numeric_limits<__half>::max()), alignof(cuda::std::complex<double>),
      cuda::std::numeric_limits<__int128>::digits, double(count.load()),
      powf(8.f, x), std::pow(.125f, float(x)), pow(8., double(x)), pow(10., double(x))};
  for (double value : values) store<<<1, 1, 0, stream>>>(out++, value);
  divide<<<1, 1, 0, stream>>>(out, x);
}
