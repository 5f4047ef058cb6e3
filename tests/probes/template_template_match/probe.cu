// A template template parameter meets a template with default arguments.
template <class T, int N = 4> struct Vec {}; template <class T, class U = void> struct Op {}; template <auto V> struct K {};
template <class> struct kind { static constexpr int v = 1; };
template <template <class> class C, class T> struct kind<C<T>> { static constexpr int v = 2; };
template <template <int> class C, int N> struct kind<C<N>> { static constexpr int v = 3; };
__global__ void k(double* o, int a, int b, int c) { o[0] = kind<Vec<float>>::v; o[1] = kind<Op<float>>::v; o[2] = kind<K<3>>::v; o[3] = a; o[4] = b; o[5] = c; }
void probe(double* o, cudaStream_t s) { k<<<1, 1, 0, s>>>(o, kind<Vec<float>>::v, kind<Op<float>>::v, kind<K<3>>::v); }
