namespace n { __constant__ int c[2]; }
__device__ float g;
template <class T> __device__ T t = 1;
struct { int a; } __constant__ anon;
extern "C" { __device__ int in_c; }
