// A trait on a class whose only default constructor is a host one with a library default argument.
#include <chrono>
#include <type_traits>
struct Budget { int n; explicit Budget(std::chrono::milliseconds t = std::chrono::milliseconds(5)) : n(t.count()) {} __device__ Budget(int v) : n(v) {} };
__global__ void k(double* o) { o[0] = std::is_default_constructible<Budget>::value; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
