// A definition outside the class gives a static member its bound, or makes it a constant.
typedef const int Count;
struct S { static Count n; static int table[]; };
Count S::n = 4;
int S::table[5];
template <int> struct I {};
template <class T> __device__ int f(I<T::n>*) { return T::n; }
template <class T> __device__ int f(...) { return -1; }
template <class P> __global__ void k(double* out) { out[0] = f<S>(nullptr); out[1] = sizeof(S::table) / sizeof(int); out[2] = sizeof(P); }
void probe(double* out, cudaStream_t stream) { k<float* __restrict__><<<1, 1, 0, stream>>>(out); }
