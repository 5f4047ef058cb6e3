// A specialisation of common_type is reached through references and const.
#include <type_traits>
struct Fix { int v; __device__ operator float() const { return v / 256.f; } };
namespace std { template <> struct common_type<Fix, float> { using type = double; }; }
template <class A, class B> __device__ auto third(A&& a, B&& b) { using C = std::common_type_t<A, B>; return C(a) / C(b); }
__global__ void k(double* o) { Fix a{256}; float b = 3; o[0] = third(a, b); o[1] = sizeof(std::common_type_t<const Fix, float>); o[2] = sizeof(std::common_type_t<Fix, float, float>); }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o); }
