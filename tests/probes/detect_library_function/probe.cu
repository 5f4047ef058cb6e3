// a detection of to_string through a using-directive
#include <string>
#include <type_traits>
using namespace std;
template<class T,class=void> struct H:false_type{}; template<class T> struct H<T,void_t<decltype(to_string(declval<T>()))>>:true_type{};
__global__ void k(double* o) { o[0]=H<int>::value; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
