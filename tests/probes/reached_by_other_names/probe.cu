// Pruning: declarations that a kernel depends on, and does not name.
#include <limits>
#include <type_traits>
typedef struct Op_ { template <class T> __device__ int f() const { return 1; } } Op;
template <> __device__ int Op_::f<float>() const { return 2; }
struct Outer { struct Inner { template <int N> __device__ int f() const { return 1; } } in; };
template <> __device__ int Outer::Inner::f<3>() const { return 3; }
namespace other { struct v1 {}; }
inline namespace v1 { template <class T> __device__ int g() { return 1; } }
template <> __device__ int v1::g<int>() { return 4; }
template <class T> struct S { static const int n; };
template <class T> const int S<T>::n = 1;
template <> const int S<int>::n(std::numeric_limits<int>::digits);
struct V { int x; }; struct Any { Any(V); }; bool operator==(Any, Any);
template <class T, class = void> struct Eq : std::false_type {};
template <class T> struct Eq<T, std::void_t<decltype(T() == T())>> : std::true_type {};
template <int Flags, std::enable_if_t<Flags & 4, int> = 0> __device__ int flagged(int) { return 5; }
template <int Flags> __device__ int flagged(long) { return 1; }
constexpr int kTile = 8;
template <class T, class Tag> struct Strong { T v; };
namespace n { using Sizes = enum { kTile = 32 }; using Metres = Strong<int, struct Tag>; }
struct Tag {};
__device__ float twice(float);
#ifdef __CUDA_ARCH__
__device__ float twice(float x) { return __fadd_rn(x, x); }
#endif
__device__ float (*table[])(float) = {twice};
namespace n {
__global__ void k(double* o) {
  o[0] = Op().f<float>(); o[1] = Outer().in.f<3>(); o[2] = g<int>(); o[3] = S<int>::n; o[4] = 1 + Eq<V>::value;
  o[5] = kTile; o[6] = 1 + std::is_same<Tag, ::Tag>::value; o[7] = table[0](3); o[8] = flagged<4>(0);
}
}
using n::k;
void probe(double* out, cudaStream_t stream) { k<<<1, 1, 0, stream>>>(out); }
