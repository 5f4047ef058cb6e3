// What the token bridges in ops/source/bridge_table.c rewrite to. Every view includes this first,
// so it includes none of TensorFlow's headers: templates adapt to them where they are used.
#pragma once

#define OPKILN_NOTHING(...)

#if defined(__CUDACC__)
#include <opkiln/atomics.h>
#include <opkiln/warp.h>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define opkiln_own_atomicAdd atomicAdd
#endif
#endif

#if defined(__CUDACC_RTC__)

namespace opkiln {
template <class Object>
auto ok(Object &&object) -> decltype(object.ok()) {
  return object.ok();
}
}  // namespace opkiln

#else

struct CUstream_st;
namespace tensorflow {
class Tensor;
}
namespace Eigen {
struct GpuDevice;
}

namespace opkiln {

// `code + error::X` converts to whichever enumeration Status takes.
struct Code {
  int value;
  template <class Enum>
  operator Enum() const {
    return static_cast<Enum>(value);
  }
};
constexpr Code code{};
template <class Enum>
constexpr Code operator+(Code, Enum value) {
  return Code{static_cast<int>(value)};
}

template <class Status>
auto error_message(const Status &status) -> decltype(status.ToString()) {
  return {status.message().data(), status.message().size()};
}

// A Tensor keeps its buffer for as long as it lives, which is all that a persistent one did.
template <class Tensor>
struct Persistent {
  Persistent() = default;
  explicit Persistent(const Tensor &from) : tensor(from) {}
  template <class Context>
  Tensor *AccessTensor(Context *) {
    return &tensor;
  }
  bool IsInitialized() const { return tensor.IsInitialized(); }
  long NumElements() const { return tensor.NumElements(); }
  long AllocatedBytes() const { return tensor.AllocatedBytes(); }
  Tensor tensor;
};
using PersistentTensor = Persistent<tensorflow::Tensor>;

template <class Tensor>
struct Address {
  using type = Tensor **;
};
template <class Context, class Type, class Shape, class Tensor, class... Attributes>
auto allocate_persistent(Context &context, Type type, const Shape &shape, Persistent<Tensor> *into,
                         typename Address<Tensor>::type tensor, Attributes... attributes)
    -> decltype(context.allocate_temp(type, shape, &into->tensor, attributes...)) {
  if (tensor) *tensor = &into->tensor;
  return context.allocate_temp(type, shape, &into->tensor, attributes...);
}

// A StreamHandle converts to a pointer to this, which is the stream itself.
struct GpuStream {
  CUstream_st *gpu_stream() { return reinterpret_cast<CUstream_st *>(this); }
  CUstream_st *cuda_stream() { return gpu_stream(); }
};
using CUDAStream = GpuStream;

// Callers keep a reference to the stream that GpuStreamMemberHack points at, so it must outlive
// the call; the ring is far longer than the streams that one op holds.
struct StreamHandle {
  void *stream;
  const StreamHandle *operator->() const { return this; }
  CUstream_st *gpu_stream() const { return *this; }
  CUstream_st *cuda_stream() const { return *this; }
  void *GpuStreamHack() const { return stream; }
  void *CudaStreamHack() const { return stream; }
  void **CudaStreamMemberHack() const { return GpuStreamMemberHack(); }
  void **GpuStreamMemberHack() const {
    static __thread void *ring[64];
    static __thread unsigned next;
    for (void *&slot : ring)
      if (slot == stream) return &slot;
    return &(ring[next++ % 64] = stream);
  }
  template <class Stream>
  operator Stream *() const {
    return static_cast<Stream *>(stream);
  }
};
template <class Stream>
auto stream_handle(Stream &stream, int)
    -> decltype(StreamHandle{stream.platform_specific_handle().stream}) {
  return {stream.platform_specific_handle().stream};
}
template <class Stream>
StreamHandle stream_handle(Stream &stream, long) {
  return {*stream.implementation()->GpuStreamMemberHack()};
}
template <class Stream>
StreamHandle implementation(Stream &stream) {
  return stream_handle(stream, 0);
}
template <class Stream>
StreamHandle stream_value(Stream *stream) {
  return stream_handle(*stream, 0);
}

template <class Stream, class... A>
auto gemm(Stream &stream, int, A &&...a) -> decltype(stream.ThenBlasGemm(a...)) {
  return stream.ThenBlasGemm(a...);
}
template <class Stream, class... A>
auto gemm(Stream &stream, long, A &&...a)
    -> decltype(stream.parent()->AsBlas()->BlasGemm(&stream, a..., {}, {})) {
  auto *blas = stream.parent()->AsBlas();
  if (!blas) return {Code{13}, "cuBLAS could not be started"};  // an internal error
  return blas->BlasGemm(&stream, a..., {}, {});
}
template <class Stream, class... A>
auto gemm(Stream &stream, char, A &&...a) -> decltype(stream.ThenBlasGemm(a..., {})) {
  return stream.ThenBlasGemm(a..., {});
}
template <class Stream, class... A>
auto ThenBlasGemm(Stream &stream, A &&...a) -> decltype(gemm(stream, 0, a...)) {
  return gemm(stream, 0, a...);
}

// Eigen's GpuDevice::ok() is simply false where nvcc is not the compiler.
template <class Object>
auto is_ok(Object &object, const void *) -> decltype(object.ok()) {
  return object.ok();
}
template <class Device>
bool is_ok(Device &device, const Eigen::GpuDevice *) {
  auto state = cudaStreamQuery(device.stream());
  return state == decltype(state)::cudaSuccess || state == decltype(state)::cudaErrorNotReady;
}
template <class Object>
auto ok(Object &&object) -> decltype(object.ok()) {
  return is_ok(object, __builtin_addressof(object));
}

template <class Attributes>
auto memoryType(const Attributes &attributes) -> decltype(attributes.type) {
  return attributes.type;
}
template <class Attributes>
int isManaged(const Attributes &attributes) {
  return attributes.type == decltype(attributes.type)::cudaMemoryTypeManaged;
}

}  // namespace opkiln

#endif
