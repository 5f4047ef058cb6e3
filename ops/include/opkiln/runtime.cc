// Linked into each library that uses CUDA: registers its device code, and restores the ordering
// between the default stream and TensorFlow's own.
#define EIGEN_USE_GPU
#include <cuda_runtime.h>
#include <opkiln/runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

extern "C" {
void **__cudaRegisterFatBinary(void *);
void __cudaRegisterFatBinaryEnd(void **) __attribute__((weak));  // absent before CUDA 10.1
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, void *, void *,
                            void *, void *, int *);
void __cudaRegisterVar(void **, char *, char *, const char *, int, size_t, int, int);
cudaError_t __real_cudaEventRecord(cudaEvent_t, cudaStream_t);
cudaError_t __real_cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned);
cudaError_t __real_cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);

// Written by the link step: whether the library calls one that works on the default stream unseen.
extern OPKILN_HIDDEN const char opkiln_fence_compute;
}

namespace opkiln {
namespace {

struct Enrolment {
  const Unit *unit;
  const char *tag;
  const void *address;
  unsigned long size;
  Enrolment *next;
};
// Volatile, or clang runs register_units at compile time, on the empty list.
Enrolment *volatile enrolments;

const char *lowered_name(const Enrolment &enrolment) {
  const Name *name = enrolment.unit->names;
  while (name->tag && std::strcmp(name->tag, enrolment.tag) != 0) name++;
  return name->lowered;
}

// This object is linked last, so every other one has enrolled by now. A kernel that is missing
// from its table stays unregistered, and its launch fails.
__attribute__((constructor)) void register_units() {
  struct Wrapper {
    int magic, version;
    const void *fat_binary, *unused;
  };
  while (enrolments) {
    const Unit *unit = enrolments->unit;
    void **module = __cudaRegisterFatBinary(new Wrapper{0x466243B1, 1, unit->fat_binary, nullptr});
    for (Enrolment *volatile *link = &enrolments; *link;) {
      Enrolment *one = *link;
      if (one->unit != unit) {
        link = &one->next;
        continue;
      }
      char *name = const_cast<char *>(lowered_name(*one));
      char *address = static_cast<char *>(const_cast<void *>(one->address));
      if (name && one->size) __cudaRegisterVar(module, address, name, name, 0, one->size, 0, 0);
      if (name && !one->size)
        __cudaRegisterFunction(module, address, name, name, -1, nullptr, nullptr, nullptr, nullptr,
                               nullptr);
      *link = one->next;
      delete one;
    }
    if (__cudaRegisterFatBinaryEnd) __cudaRegisterFatBinaryEnd(module);
  }
}

struct Configuration {
  uint3 blocks, threads;
  size_t shared_bytes;
  cudaStream_t stream;
};
constexpr unsigned kMaxNestedLaunches = 16;  // a launch's arguments may launch in turn
constexpr int kMaxDevices = 64;

struct Thread {
  Context *context;
  Configuration configurations[kMaxNestedLaunches];
  unsigned configured;
  cudaEvent_t events[kMaxDevices];
};
__thread Thread thread;

bool fences_are_on() {
  static const char *const setting = std::getenv("OPKILN_FENCES");
  return !setting || std::strcmp(setting, "off") != 0;
}

// Makes later work on `second` wait for what `first` holds now. A wait takes the event as it is at
// that moment, so one event for each thread and device serves every fence.
void order(cudaStream_t first, cudaStream_t second) {
  int device = 0;
  bool ordered = cudaGetDevice(&device) == cudaSuccess && device < kMaxDevices;
  cudaEvent_t &event = thread.events[ordered ? device : 0];
  ordered = ordered &&
            (event || cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess) &&
            __real_cudaEventRecord(event, first) == cudaSuccess &&
            __real_cudaStreamWaitEvent(second, event, 0) == cudaSuccess;
  if (!ordered) cudaDeviceSynchronize();
}

// For its lifetime, work on a default stream is in line with the op's stream.
class Fence {
 public:
  explicit Fence(cudaStream_t stream) : stream_(stream) {
    bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    if (!is_default || !thread.context || !fences_are_on()) return;
    own_ = static_cast<cudaStream_t>(thread.context->stream);
    if (own_) order(own_, stream_);
  }
  ~Fence() {
    if (own_) order(stream_, own_);
  }

 private:
  cudaStream_t stream_, own_ = nullptr;
};

cudaError_t checked(cudaError_t result, dim3 blocks, dim3 threads) {
  bool empty = !(blocks.x && blocks.y && blocks.z && threads.x && threads.y && threads.z);
  if (result != cudaSuccess && thread.context)
    thread.context->fail(thread.context, cudaGetErrorString(result), empty);
  return result;
}

}  // namespace

int enrol(const Unit *unit, const char *tag, const void *address, unsigned long size) {
  enrolments = new Enrolment{unit, tag, address, size, enrolments};
  return 1;
}

void enter(Context *context) {
  context->stream = static_cast<const Eigen::GpuDevice *>(context->device)->stream();
  context->outer = thread.context;
  thread.context = context;
  if (opkiln_fence_compute && fences_are_on())
    order(static_cast<cudaStream_t>(context->stream), nullptr);
}

void leave(Context *context) {
  if (opkiln_fence_compute && fences_are_on())
    order(nullptr, static_cast<cudaStream_t>(context->stream));
  thread.context = context->outer;
}

bool configure(dim3 blocks, dim3 threads, size_t shared_bytes, cudaStream_t stream) {
  thread.configurations[thread.configured++ % kMaxNestedLaunches] = {blocks, threads, shared_bytes,
                                                                     stream};
  return false;
}

void launch(const void *kernel, void **arguments) {
  if (!thread.configured) {
    std::fputs("opkiln: a kernel was called without <<<blocks, threads>>>\n", stderr);
    std::abort();
  }
  Configuration with = thread.configurations[--thread.configured % kMaxNestedLaunches];
  Fence fence(with.stream);
  checked(__real_cudaLaunchKernel(kernel, with.blocks, with.threads, arguments, with.shared_bytes,
                                  with.stream),
          with.blocks, with.threads);
}

}  // namespace opkiln

// The link step wraps each call for which it finds a __wrap_ here. Unused ones are discarded.
#define FENCED_THEN(name, on, then, parameters, arguments) \
  extern "C" cudaError_t __real_##name parameters;         \
  extern "C" cudaError_t __wrap_##name parameters {        \
    opkiln::Fence fence(on);                               \
    cudaError_t result = __real_##name arguments;          \
    return then;                                           \
  }
#define FENCED(name, on, parameters, arguments) FENCED_THEN(name, on, result, parameters, arguments)
#define FENCED_LAUNCH(name)                                                        \
  FENCED_THEN(name, s, opkiln::checked(result, g, b),                              \
              (const void *f, dim3 g, dim3 b, void **a, size_t m, cudaStream_t s), \
              (f, g, b, a, m, s))
#define SPREAD(...) __VA_ARGS__
#define FENCED_WITH_ASYNC(name, parameters, arguments) \
  FENCED(name, nullptr, parameters, arguments)         \
  FENCED(name##Async, s, (SPREAD parameters, cudaStream_t s), (SPREAD arguments, s))

FENCED_LAUNCH(cudaLaunchKernel)
FENCED_LAUNCH(cudaLaunchCooperativeKernel)
#if CUDART_VERSION >= 11080
FENCED_THEN(cudaLaunchKernelExC, c->stream, opkiln::checked(result, c->gridDim, c->blockDim),
            (const cudaLaunchConfig_t *c, const void *f, void **a), (c, f, a))
#endif
FENCED_WITH_ASYNC(cudaMemcpy, (void *d, const void *f, size_t n, cudaMemcpyKind k), (d, f, n, k))
FENCED_WITH_ASYNC(cudaMemcpyPeer, (void *d, int i, const void *f, int j, size_t n), (d, i, f, j, n))
FENCED_WITH_ASYNC(cudaMemcpy2D,
                  (void *d, size_t p, const void *f, size_t q, size_t w, size_t h,
                   cudaMemcpyKind k),
                  (d, p, f, q, w, h, k))
FENCED_WITH_ASYNC(cudaMemcpy2DToArray,
                  (cudaArray_t d, size_t x, size_t y, const void *f, size_t q, size_t w, size_t h,
                   cudaMemcpyKind k),
                  (d, x, y, f, q, w, h, k))
FENCED_WITH_ASYNC(cudaMemcpy2DFromArray,
                  (void *d, size_t p, cudaArray_const_t f, size_t x, size_t y, size_t w, size_t h,
                   cudaMemcpyKind k),
                  (d, p, f, x, y, w, h, k))
FENCED_WITH_ASYNC(cudaMemcpyToArray,
                  (cudaArray_t d, size_t x, size_t y, const void *f, size_t n, cudaMemcpyKind k),
                  (d, x, y, f, n, k))
FENCED_WITH_ASYNC(cudaMemcpy3D, (const cudaMemcpy3DParms *p), (p))
FENCED_WITH_ASYNC(cudaMemcpyToSymbol,
                  (const void *d, const void *f, size_t n, size_t o, cudaMemcpyKind k),
                  (d, f, n, o, k))
FENCED_WITH_ASYNC(cudaMemcpyFromSymbol,
                  (void *d, const void *f, size_t n, size_t o, cudaMemcpyKind k), (d, f, n, o, k))
FENCED_WITH_ASYNC(cudaMemset, (void *d, int v, size_t n), (d, v, n))
FENCED_WITH_ASYNC(cudaMemset2D, (void *d, size_t p, int v, size_t w, size_t h), (d, p, v, w, h))
FENCED_WITH_ASYNC(cudaMemset3D, (cudaPitchedPtr d, int v, cudaExtent e), (d, v, e))
FENCED(cudaEventRecord, s, (cudaEvent_t e, cudaStream_t s), (e, s))
FENCED(cudaStreamWaitEvent, s, (cudaStream_t s, cudaEvent_t e, unsigned f), (s, e, f))
FENCED(cudaStreamSynchronize, s, (cudaStream_t s), (s))
FENCED(cudaLaunchHostFunc, s, (cudaStream_t s, cudaHostFn_t f, void *d), (s, f, d))
FENCED(cudaMallocAsync, s, (void **d, size_t n, cudaStream_t s), (d, n, s))
FENCED(cudaFreeAsync, s, (void *d, cudaStream_t s), (d, s))

// nvcc 13 launches through a handle, and older runtimes lack these two. The stub's own address
// serves as the handle.
extern "C" cudaError_t __wrap___cudaGetKernel(const void **handle, const void *stub) {
  *handle = stub;
  return cudaSuccess;
}
extern "C" cudaError_t __wrap___cudaLaunchKernel(const void *handle, dim3 blocks, dim3 threads,
                                                 void **arguments, size_t shared,
                                                 cudaStream_t stream) {
  return __wrap_cudaLaunchKernel(handle, blocks, threads, arguments, shared, stream);
}
