// A host class whose static constant comes from its base, while a global has the same name.
#include <fstream>
constexpr int kTile = 4; struct Wide { static constexpr int kTile = 16; };
struct Plan : Wide { std::ofstream log; static constexpr int kArea = kTile * kTile; };
__global__ void k(double* o) { o[0] = Plan::kArea; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
