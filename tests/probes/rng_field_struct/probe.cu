// A host class whose field defines a struct that hides an outer one.
#include <random>
struct Params { int a; };
struct Op { struct Params { double a[4]; } params; static constexpr int kBytes = sizeof(Params); std::mt19937 rng; };
__global__ void k(double* o) { o[0] = Op::kBytes; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
