// Built with CHANGE as 0 and as 1, this differs in each way that the comparison must see, and in
// the bytes that it must overlook.
#include <cstring>

struct Padded {
  char first;
  double second;
};

__device__ int initialised = CHANGE;
static __device__ int rows[] = {1, 2, CHANGE};

__global__ void unlaunched(double *out) { *out = CHANGE; }
__global__ void constant(double *out) { *out = CHANGE; }
__global__ void table(double *out, int row) { *out = rows[row]; }
__global__ void __launch_bounds__(32 << CHANGE) bounded(double *out) { *out = 1; }
__global__ void padded(double *out, Padded value) { *out = value.first + value.second; }

void probe(double *out, cudaStream_t stream) {
  void *address = nullptr;
  cudaGetSymbolAddress(&address, initialised);
  constant<<<1, 1, 0, stream>>>(out);
  table<<<1, 1, 0, stream>>>(out, 2);
  bounded<<<1, 1, 0, stream>>>(out);

  Padded value;
  std::memset(&value, CHANGE, sizeof value);
  value.first = 1;
  value.second = 2;
  padded<<<1, 1, 0, stream>>>(out, value);  // only the padding differs
  value.second += CHANGE;
  padded<<<1, 1, 0, stream>>>(out, value);

  const char *pointer = &"on the host"[CHANGE];
  cudaMemcpy(out, &pointer, sizeof pointer, cudaMemcpyHostToDevice);
  int number = CHANGE;
  cudaMemcpy(out, &number, sizeof number, cudaMemcpyHostToDevice);
  constant<<<1 + CHANGE, 1, 0, stream>>>(out);
}
