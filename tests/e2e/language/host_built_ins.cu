// The GPU's built-in functions in host code. nvcc reads them in a kernel, which checks the types.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#define GIVES(T, ...)                                                         \
  static_assert(std::is_same<decltype(__VA_ARGS__), T>::value, #__VA_ARGS__); \
  (void)(__VA_ARGS__)

#ifdef __CUDACC__
__global__
#endif
    void
    built_ins(float *f, unsigned *u, unsigned long long *wide, __half *h, __nv_bfloat162 b) {
  GIVES(float, __expf(*f));
  GIVES(void, __syncthreads());
  GIVES(float, atomicAdd(f, 1));
  GIVES(__half, atomicAdd(h, *h));
  GIVES(unsigned long long, atomicCAS(wide, 0, 1));
  GIVES(unsigned, atomicInc_block(u, 4));
  GIVES(float4, __ldg(reinterpret_cast<const float4 *>(f)));
  GIVES(int, __shfl_sync(~0U, short(1), 0));
  GIVES(double, __shfl_xor_sync(~0U, 1., 1, 16));
  GIVES(unsigned, __ballot_sync(__activemask(), threadIdx.x < blockDim.x));
  GIVES(int, __popcll(*wide));
  GIVES(unsigned long long, __umul64hi(*wide, 3));
  GIVES(int, __float2int_rn(*f));
  GIVES(long long, __double_as_longlong(1));
  GIVES(float, __fmaf_rz(*f, 2, 3));
  GIVES(unsigned, __vadd4(*u, 1));
  GIVES(int, __dp4a(1, 2, 3));
  GIVES(int, __hadd(1, 2));
  GIVES(float, rhypotf(1, 2));
  GIVES(double, norm3d(1, 2, 3));
  GIVES(float, cyl_bessel_i0(*f));
  GIVES(__half, hexp(__hfma(*h, *h, *h)));
  GIVES(__nv_bfloat162, h2sqrt(b));
  GIVES(int, __half2int_rd(*h));
  GIVES(float2, tex2D<float2>(0, 1.F, 2.F));
}

// Each of these needs a conversion, and must be chosen all the same.
struct Bits {
  Bits(const char *) {}
};
struct Base {};
struct Sum : Base {};
int __popc(Bits) { return 1; }
int atomicAdd(Base *, double) { return 2; }
template <class T>
int norm(T) {
  return 3;
}

void kernel(int) {}
int variable;

// The runtime's overloads for a kernel or a variable. They need only compile.
template <class = void>
void runtime_overloads(cudaGraph_t graph, cudaFuncAttributes *attributes) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1);
  cudaFuncGetAttributes(attributes, kernel);
  cudaMemcpyToSymbol(variable, attributes, 4);
  cudaGraphAddMemcpyNodeToSymbol(nullptr, graph, nullptr, 0, variable, attributes, 4, 0,
                                 cudaMemcpyDefault);
}

#ifndef __CUDACC__
int main(int argc, char **) {
  float f = 1;
  if (argc > 1) built_ins(&f, nullptr, nullptr, nullptr, {});
  Sum sum;
  printf("%d %d %d %g\n", __popc("x"), atomicAdd(&sum, 1), norm(sum),
         __half2float(__hmul(__half(f), 2.F)));
}
#endif
