// A using-directive for a library namespace beside a user's overload.
#include <numeric>
#include <algorithm>
using namespace std;
constexpr long gcd(long a, long b) { return b ? gcd(b, a % b) : a; }
__global__ void k(double* o) { constexpr auto g = gcd(-12, -18); o[0] = g; o[1] = sizeof(g); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
