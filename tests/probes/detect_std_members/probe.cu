// A trait asks std::array for members and std::pair for a tuple_size.
#include <array>
#include <utility>
#include <type_traits>
template <class T, class = void> struct TupleLike : std::false_type {}; template <class T> struct TupleLike<T, std::void_t<decltype(std::tuple_size<T>::value)>> : std::true_type {};
template <class T, class = void> struct HasPtr : std::false_type {}; template <class T> struct HasPtr<T, std::void_t<typename T::pointer>> : std::true_type {};
template <class T, class = void> struct Ordered : std::false_type {}; template <class T> struct Ordered<T, std::void_t<decltype(std::declval<T>() < std::declval<T>())>> : std::true_type {};
__global__ void k(double* o) { o[0] = TupleLike<std::pair<int, int>>::value; o[1] = HasPtr<std::array<int, 2>>::value; o[2] = Ordered<std::array<int, 2>>::value; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
