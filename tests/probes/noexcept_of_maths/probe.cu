// less usual traits
#include <type_traits>
#include <cuda_fp16.h>
__global__ void k(double* o) { o[0]=std::is_integral<__int128>::value; o[1]=std::is_signed<__int128>::value; o[3]=std::is_trivially_copyable<__half>::value; o[4]=std::is_trivially_copyable<__half2>::value; o[8]=std::is_convertible<int,dim3>::value; o[10]=noexcept(sqrtf(1.f)); o[11]=noexcept(dim3(1)); }

void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
