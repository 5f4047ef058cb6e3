// A kernel reads a constant that a host class inherits.
#include <random>
struct Sizes { static constexpr int kBlock = 128; }; struct Runner : Sizes { std::mt19937 rng; };
__global__ void k(double* o) { o[0] = Runner::kBlock; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
