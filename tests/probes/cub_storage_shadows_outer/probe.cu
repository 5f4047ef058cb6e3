// A class that only the device can have hides an outer one.
#include <mma.h>
struct Tile { float v[16]; };
namespace tc { struct Tile { nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> f; float v[256]; };
__global__ void k(double* o) { o[0] = sizeof(Tile); }
void go(double* o, cudaStream_t s) { k<<<1, 32, sizeof(Tile), s>>>(o); } }
void probe(double* o, cudaStream_t s) { tc::go(o, s); }
