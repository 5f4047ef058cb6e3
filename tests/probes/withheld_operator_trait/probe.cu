// A detection trait for operator<< on a stream, and for a host conversion.
#include <ostream>
#include <chrono>
#include <type_traits>
struct Step { int n; std::chrono::seconds operator()(int) const { return std::chrono::seconds(n); } };
template <class T, class = void> struct Callable : std::false_type {};
template <class T> struct Callable<T, std::void_t<decltype(std::declval<T>()(1))>> : std::true_type {};
__global__ void k(double* o) { o[0] = Callable<Step>::value; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
