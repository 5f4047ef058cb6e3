// Traits of the library's own types choose a copy path.
#include <array>
#include <complex>
#include <tuple>
#include <type_traits>
using namespace std;
__global__ void k(double* o) { o[0] = is_trivially_copyable_v<complex<float>>; o[1] = is_trivially_copyable_v<pair<int, int>>; o[2] = is_trivially_copyable_v<tuple<int, int>>; o[3] = is_standard_layout_v<tuple<int>>; o[4] = is_convertible_v<pair<int*, int>, pair<float, int>>; o[5] = is_copy_assignable_v<pair<const int, int>>; o[6] = is_constructible_v<tuple<int>, tuple<int, int>>; o[7] = is_empty_v<array<int, 0>>; o[8] = is_trivially_copy_constructible_v<tuple<int, float>>; o[9] = sizeof(tuple<char, pair<double, char>>); o[10] = noexcept(declval<array<int, 2>&>().size()); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
