// A host class whose typedef comes from its base, while a global has the same name.
#include <random>
using real = float; struct Precise { using real = double; };
struct Solver : Precise { std::mt19937 rng; static __device__ double third() { return real(1) / 3; } };
__global__ void k(double* o) { o[0] = Solver::third(); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
