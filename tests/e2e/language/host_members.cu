// A kernel reads one member of a class whose other members are for the host. The file's macros have
// the names that a header might give its template parameters.
#undef NDEBUG
#define N 4
#define T float
#include <cublas_v2.h>
#include <cufft.h>
#include <sys/time.h>

#include <cassert>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <ostream>
#include <string>
#include <vector>

struct Layer {
  std::string name = "layer";
  std::vector<T> weights{1, 2};
  std::map<std::string, int> index;
  std::unique_ptr<Layer> next;
  std::function<void(std::ostream &)> print;
  std::mutex lock;
  cublasHandle_t blas;
  cufftHandle plan;
  cudaStream_t stream;
  FILE *log;
  timeval start;
  int scale[N];
};

__global__ void kernel(const Layer *layer, cufftComplex *out) {
  assert(layer != NULL);
  out->x = layer->scale[1];
}

void launch(const Layer *layer, cufftComplex *out) { kernel<<<1, 1>>>(layer, out); }
