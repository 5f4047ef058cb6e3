// detection of a stream operator
#include <iostream>
#include <type_traits>
struct V{int x;}; inline std::ostream& operator<<(std::ostream&s,const V&v){return s<<v.x;}
template<class T,class=void> struct H:std::false_type{}; template<class T> struct H<T,std::void_t<decltype(std::declval<std::ostream&>()<<std::declval<T>())>>:std::true_type{};
__global__ void k(double* o) { o[0]=H<int>::value; o[1]=H<V>::value; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
