// The size of a tuple in a tuple.
#include <tuple>
__global__ void k(double* o) { *(int*)o = sizeof(std::tuple<char, std::tuple<char, int>>); }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o); }
