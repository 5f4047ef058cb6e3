// A host class inherits a type from a library base that is not in std.
#include <random>
#include <type_traits>
using std::integral_constant;
constexpr int value = 3;
struct Op : integral_constant<int, 9> { static constexpr int kN = value; std::mt19937 rng; };
__global__ void k(double* o) { o[0] = Op::kN; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
