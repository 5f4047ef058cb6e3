// ADL finds std::distance, which is a better match than the user's own.
#include <array>
#include <iterator>
using P = std::array<float, 2>;
__device__ inline float distance(const P* a, const P* b) { return fabsf((*a)[0] - (*b)[0]); }
__global__ void k(double* o) { P pts[2] = {{1.f, 2.f}, {8.f, 3.f}}; o[0] = distance(pts, pts + 1); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
