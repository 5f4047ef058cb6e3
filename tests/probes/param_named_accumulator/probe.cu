// A parameter has the name of a type of wmma.
#include <mma.h>
#include <type_traits>
using namespace nvcuda;
struct Add { __device__ float operator()(float accumulator, float x) const { return accumulator + x; } };
template <bool Binary> __global__ void k(double* o) { o[0] = Binary ? 2 : 1; }
template <class F> void run(double* out, cudaStream_t s) { k<std::is_invocable_v<F, float, float>><<<1, 1, 0, s>>>(out); }
void probe(double* out, cudaStream_t s) { run<Add>(out, s); }
