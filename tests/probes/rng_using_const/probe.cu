// A host class names its dependent base's constant with a using-declaration.
#include <random>
constexpr int kTile = 8;
template <class T> struct Base { static constexpr int kTile = 128 / sizeof(T); };
template <class T> struct Op : Base<T> { using Base<T>::kTile; static constexpr int kTwice = 2 * kTile; std::mt19937 rng; };
__global__ void k(double* o) { o[0] = Op<float>::kTwice; o[1] = kTile; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
