// Specialisations of static members, one with its const in an alias.
template <class T> struct Lim { static const T eps; static const int n; struct In { static constexpr int v = 1; }; };
template <class T> const T Lim<T>::eps = T(1); template <> const float Lim<float>::eps = 0.5f; template <class T> const int Lim<T>::n = 1; template <> int const Lim<double>::n = 2;
template <> struct Lim<char>::In { static constexpr int v = 3; };
using CI = const int; template <> CI Lim<short>::n = 5;
__global__ void k(double* o) { o[0] = Lim<float>::eps; o[1] = Lim<double>::n; o[2] = Lim<char>::In::v; o[3] = Lim<short>::n; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
