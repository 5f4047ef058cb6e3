// Linked into each library that uses CUDA: registers its device code, and restores the ordering
// between the default stream and TensorFlow's own.
#include <cuda_runtime.h>
#include <opkiln/runtime.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" {
void **__cudaRegisterFatBinary(void *);
void __cudaRegisterFatBinaryEnd(void **) __attribute__((weak));  // absent before CUDA 10.1
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, void *, void *,
                            void *, void *, int *);
void __cudaRegisterVar(void **, char *, char *, const char *, int, size_t, int, int);
// Code from nvcc uses these too, so either side can launch the other's kernels.
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
cudaError_t __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *);
// These two take words, as the wrappers below declare them.
cudaError_t __real_cudaEventRecord(std::uintptr_t event, std::uintptr_t stream);
cudaError_t __real_cudaStreamWaitEvent(std::uintptr_t stream, std::uintptr_t event,
                                       std::uintptr_t flags);
cudaError_t __real_cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *) __attribute__((weak));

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

// A kernel that is missing from its table stays unregistered, and its launch fails.
__attribute__((constructor(OPKILN_REGISTER_PRIORITY))) void register_units() {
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

constexpr int kMaxDevices = 64;

struct Thread {
  Context *context;

  cudaEvent_t events[kMaxDevices];
};
__thread Thread thread;

bool fences_are_on() {
  static const char *const setting = std::getenv("OPKILN_FENCES");
  return !setting || std::strcmp(setting, "off") != 0;
}

std::uintptr_t word(const void *handle) { return reinterpret_cast<std::uintptr_t>(handle); }

// Makes later work on `second` wait for what `first` holds now. A wait takes the event as it is at
// that moment, so one event for each thread and device serves every fence.
void order(cudaStream_t first, cudaStream_t second) {
  int device = 0;
  bool ordered = cudaGetDevice(&device) == cudaSuccess && device < kMaxDevices;
  cudaEvent_t &event = thread.events[ordered ? device : 0];
  ordered = ordered &&
            (event || cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess) &&
            __real_cudaEventRecord(word(event), word(first)) == cudaSuccess &&
            __real_cudaStreamWaitEvent(word(second), word(event), 0) == cudaSuccess;
  if (!ordered) cudaDeviceSynchronize();
}

std::atomic<bool> ops_expected;

void warn_unfenced(const char *call) {
  static std::atomic<bool> warned;
  if (!ops_expected || warned.exchange(true)) return;
  std::fprintf(stderr,
               "opkiln: warning: %s on the default stream is not protected, since it came from "
               "outside a GPU op's Compute, or from another thread. Give it TensorFlow's stream.\n",
               call);
}

// Of the default streams only the thread's own can be captured. A fence would break the capture.
bool is_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return stream == cudaStreamPerThread && cudaStreamIsCapturing &&
         cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
         status != cudaStreamCaptureStatusNone;
}

// For its lifetime, work on a default stream is in line with the op's stream. Inlined into each
// wrapper, it would double the time to compile this file.
class Fence {
 public:
  // `null_means` is the stream that the function `call` takes a null one for.
  __attribute__((noinline))
  Fence(const char *call, cudaStream_t stream, cudaStream_t null_means = nullptr)
      : stream_(stream ? stream : null_means) {
    bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    if (!is_default || !fences_are_on() || is_captured(stream_)) return;
    if (!thread.context) {
      warn_unfenced(call);
      return;
    }
    own_ = static_cast<cudaStream_t>(thread.context->stream);
    if (own_) order(own_, stream_);
  }
  __attribute__((noinline)) ~Fence() {
    if (own_) order(stream_, own_);
  }

 private:
  cudaStream_t stream_, own_ = nullptr;
};

__attribute__((noinline)) cudaError_t checked(cudaError_t result, dim3 blocks, dim3 threads) {
  bool empty = !(blocks.x && blocks.y && blocks.z && threads.x && threads.y && threads.z);
  if (result == cudaSuccess || !thread.context) return result;
  char reason[512];
  std::snprintf(reason, sizeof reason, "a CUDA kernel failed to launch: %s%s",
                cudaGetErrorString(result),
                result != cudaErrorLaunchOutOfResources
                    ? ""
                    : ". Launch fewer threads in a block, or give the kernel __launch_bounds__. "
                      "NVRTC may give a kernel with shared memory more registers than nvcc does, "
                      "so --device-compiler nvcc may help too");
  thread.context->fail(thread.context, reason, empty);
  return result;
}

}  // namespace

void fail_op(const char *reason) {
  if (thread.context) thread.context->fail(thread.context, reason, false);
}

int enrol(const Unit *unit, const char *tag, const void *address, unsigned long size) {
  enrolments = new Enrolment{unit, tag, address, size, enrolments};
  return 1;
}

void expect_ops() { ops_expected.store(true, std::memory_order_relaxed); }

void enter(Context *context) {
  expect_ops();
  context->outer = thread.context;
  thread.context = context;
  if (opkiln_fence_compute && fences_are_on())
    order(static_cast<cudaStream_t>(context->stream), nullptr);
}

void hand_over(Context *context) {
  if (context == thread.context && opkiln_fence_compute && fences_are_on())
    order(nullptr, static_cast<cudaStream_t>(context->stream));
}

void leave(Context *context) {
  hand_over(context);
  thread.context = context->outer;
}

bool configure(dim3 blocks, dim3 threads, size_t shared_bytes, cudaStream_t stream) {
  return __cudaPushCallConfiguration(blocks, threads, shared_bytes, stream) != 0;
}

void launch(const void *kernel, void **arguments) {
  dim3 blocks, threads;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  cudaError_t result = __cudaPopCallConfiguration(&blocks, &threads, &shared_bytes, &stream);
  if (result == cudaErrorMissingConfiguration) {
    std::fputs("opkiln: a kernel was called without <<<blocks, threads>>>\n", stderr);
    std::abort();
  }
  if (result == cudaSuccess) {
    Fence fence("a launch", stream);
    result = __real_cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream);
  }
  checked(result, blocks, threads);
}

}  // namespace opkiln

// How cudaLaunchConfig_t starts.
struct LaunchConfig {
  dim3 blocks, threads;
  size_t shared_bytes;
  cudaStream_t stream;
};

// The wrappers. The link step wraps each call for which it finds a __wrap_ here, and unused ones
// are discarded. They use none of CUDA's declarations of the calls, so an object from a newer nvcc
// gets a fence for a call that these headers lack.
namespace {

using Word = std::uintptr_t;  // travels as any integer or pointer does

cudaStream_t stream_in(Word stream) { return reinterpret_cast<cudaStream_t>(stream); }
cudaStream_t stream_in(cudaStream_t stream) { return stream; }
cudaStream_t stream_in(const LaunchConfig *config) { return config ? config->stream : nullptr; }

// A call's result, given its arguments. That of a launch is checked.
template <class... Arguments>
cudaError_t outcome(cudaError_t result, Arguments...) {
  return result;
}
cudaError_t outcome(cudaError_t result, const void *, dim3 blocks, dim3 threads, void **, size_t,
                    cudaStream_t) {
  return opkiln::checked(result, blocks, threads);
}
cudaError_t outcome(cudaError_t result, const LaunchConfig *config, Word, Word) {
  return config ? opkiln::checked(result, config->blocks, config->threads) : result;
}

}  // namespace

#define WORDS_1_PARAMETERS Word a0
#define WORDS_1_ARGUMENTS a0
#define WORDS_2_PARAMETERS WORDS_1_PARAMETERS, Word a1
#define WORDS_2_ARGUMENTS WORDS_1_ARGUMENTS, a1
#define WORDS_3_PARAMETERS WORDS_2_PARAMETERS, Word a2
#define WORDS_3_ARGUMENTS WORDS_2_ARGUMENTS, a2
#define WORDS_4_PARAMETERS WORDS_3_PARAMETERS, Word a3
#define WORDS_4_ARGUMENTS WORDS_3_ARGUMENTS, a3
#define WORDS_5_PARAMETERS WORDS_4_PARAMETERS, Word a4
#define WORDS_5_ARGUMENTS WORDS_4_ARGUMENTS, a4
#define WORDS_6_PARAMETERS WORDS_5_PARAMETERS, Word a5
#define WORDS_6_ARGUMENTS WORDS_5_ARGUMENTS, a5
#define WORDS_7_PARAMETERS WORDS_6_PARAMETERS, Word a6
#define WORDS_7_ARGUMENTS WORDS_6_ARGUMENTS, a6
#define WORDS_8_PARAMETERS WORDS_7_PARAMETERS, Word a7
#define WORDS_8_ARGUMENTS WORDS_7_ARGUMENTS, a7
#define WORDS_9_PARAMETERS WORDS_8_PARAMETERS, Word a8
#define WORDS_9_ARGUMENTS WORDS_8_ARGUMENTS, a8
#define LAUNCH_PARAMETERS const void *a0, dim3 a1, dim3 a2, void **a3, size_t a4, cudaStream_t a5
#define LAUNCH_ARGUMENTS WORDS_6_ARGUMENTS
#define CONFIGURED_LAUNCH_PARAMETERS const LaunchConfig *a0, Word a1, Word a2
#define CONFIGURED_LAUNCH_ARGUMENTS WORDS_3_ARGUMENTS
#define VOLUME_PARAMETERS cudaPitchedPtr a0, int a1, cudaExtent a2
#define VOLUME_ARGUMENTS WORDS_3_ARGUMENTS
#define VOLUME_ASYNC_PARAMETERS VOLUME_PARAMETERS, cudaStream_t a3
#define VOLUME_ASYNC_ARGUMENTS WORDS_4_ARGUMENTS

// Names are pasted at once, since CUDA's headers define some of them as macros.
#define WRAPPER(wrapper, real, call, form, stream, null_means) \
  extern "C" cudaError_t real(form##_PARAMETERS);              \
  extern "C" cudaError_t wrapper(form##_PARAMETERS) {          \
    opkiln::Fence fence(call, stream, null_means);             \
    return outcome(real(form##_ARGUMENTS), form##_ARGUMENTS);  \
  }
#define ON_STREAM(name, form, at)                                                    \
  WRAPPER(__wrap_##name, __real_##name, #name, form, stream_in(a##at), nullptr)      \
  WRAPPER(__wrap_##name##_ptsz, __real_##name##_ptsz, #name, form, stream_in(a##at), \
          cudaStreamPerThread)
#define ON_DEFAULT(name, form)                                         \
  WRAPPER(__wrap_##name, __real_##name, #name, form, nullptr, nullptr) \
  WRAPPER(__wrap_##name##_ptds, __real_##name##_ptds, #name, form, nullptr, cudaStreamPerThread)
#define NO_WORK(name)
#define STREAM_CALLS_MAJOR (CUDART_VERSION / 1000)
#include <opkiln/stream_calls.h>

// nvcc 13 launches through a handle, and older runtimes lack these. The stub's own address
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
extern "C" cudaError_t __wrap___cudaLaunchKernel_ptsz(const void *handle, dim3 blocks, dim3 threads,
                                                      void **arguments, size_t shared,
                                                      cudaStream_t stream) {
  return __wrap_cudaLaunchKernel(handle, blocks, threads, arguments, shared,
                                 stream ? stream : cudaStreamPerThread);
}
