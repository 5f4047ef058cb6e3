// __func__ is a function's bare name, wherever the function is.
#define NAMED(o) (o)[0] = sizeof(__func__), (o)[1] = __FUNCTION__[0]
namespace ops {
template <class T> struct Box { __device__ void fill(double* o) { NAMED(o); } template <int> __device__ static void outside(double*); };
template <class T> template <int N> __device__ void Box<T>::outside(double* o) { NAMED(o); }
template <class T> __device__ void special(double*) {}
template <> __device__ void special<int>(double* o) { NAMED(o); }
namespace { template <class T> __global__ void kernel(double* o) { NAMED(o); Box<T>().fill(o + 2); Box<T>::template outside<1>(o + 4); special<int>(o + 6); } }
}
void probe(double* out, cudaStream_t stream) { ops::kernel<float><<<1, 1, 0, stream>>>(out); }
