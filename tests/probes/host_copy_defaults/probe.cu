// The host's copy of a device variable has its members' defaults, and not its own initialiser.
struct Params { float alpha = 0.5f; int steps = 4; };
struct Empty { int n; __device__ Empty() {} };
__constant__ Params plain; __constant__ Params given{2.f, 7}; __device__ Params table[2][2]; __device__ Empty empty; __device__ volatile int flag = 3;
template <class T> const T pi = T(3.14159265358979);
__global__ void k(double* o, float a, float b, int c, int d) { o[0] = a; o[1] = b; o[2] = c; o[3] = d; o[4] = given.steps + flag; o[5] = cosf(pi<float> / 8) > 0.9f; }
__global__ void unlaunched(double* o) { o[0] = cosf(pi<float> / 8); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, plain.alpha, given.alpha, table[1][1].steps, empty.n); }
