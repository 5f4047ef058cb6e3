// std::pair and std::make_tuple move their elements.
#include <utility>
#include <tuple>
struct H { int how; constexpr H() : how(0) {} constexpr H(const H&) : how(1) {} constexpr H(H&&) : how(2) {} };
__global__ void k(double* o) { o[0] = std::make_pair(H(), 1).first.how; std::pair<H, int> p(H(), 1); o[1] = p.first.how; auto t = std::make_tuple(H(), 1); o[2] = std::get<0>(t).how; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
