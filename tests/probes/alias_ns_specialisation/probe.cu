// A library's template is specialised through a namespace alias.
#include <tuple>
namespace sx = std;
struct Dim { int w, h; template <size_t I> __device__ int get() const { return I ? w : h; } };
template <> struct sx::tuple_size<Dim> { static constexpr size_t value = 2; };
template <size_t I> struct sx::tuple_element<I, Dim> { using type = int; };
__global__ void k(double* o) { auto [rows, cols] = Dim{3, 5}; o[0] = rows; o[1] = cols; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
