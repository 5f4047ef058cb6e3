// A class that only the host can have lends a friend operator to its enumeration.
#include <random>
class Sampler { std::mt19937 rng_;
 public:
  enum Level { kLow = 1, kMid = 2, kHigh = 4 };
  friend __host__ __device__ Level operator+(Level a, Level b) { return a > b ? a : b; }
};
__global__ void k(double* o) { o[0] = Sampler::kLow + Sampler::kHigh; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
