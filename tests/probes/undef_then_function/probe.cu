// A system macro is undefined and replaced by a function with another result.
#include <endian.h>
#include <cstdint>
#undef htole32
#undef be16toh
namespace wire { struct Codec { static uint32_t swap(uint32_t v) { return v + 1; } }; }
__global__ void k(double* o, double a) { o[0] = a; }
void probe(double* out, cudaStream_t s) { auto htole32 = [](uint32_t v) { return __builtin_bswap32(v); }; k <<<1, 1, 0, s>>>(out, htole32(1)); }
