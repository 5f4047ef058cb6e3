// What the token bridges in ops/tensorflow/bridge_table.c rewrite to. Every view includes this
// first, so it includes none of TensorFlow's headers: templates adapt to them where they are used.
#pragma once

#include <opkiln/bridge_macros.h>

#if defined(__CUDACC__)
#include <opkiln/atomics.h>
#include <opkiln/warp.h>
#endif

#if defined(__CUDACC__)
#define OPKILN_ANYWHERE __host__ __device__
#else
#define OPKILN_ANYWHERE
#endif

// Tokens do not say what type an object or a class has. So these leave the choice to the compiler,
// and each is the identity for every type but the one that its bridge is for.
namespace opkiln {

template <class T>
T &&some() noexcept;

template <class...>
struct Valid {
  using type = void;
};

// `Status::OK()` becomes `WithOK<Status>::OK()`.
template <class Status>
struct AddedOK {
  static Status OK() { return Status(); }
};
template <class Status>
auto with_ok(Status *, int) -> decltype(void(Status::OK()), static_cast<Status *>(nullptr));
template <class Status>
auto with_ok(Status *status, long)
    -> decltype(status->IgnoreError(), status->Update(*status), some<AddedOK<Status> *>());
template <class Status>
Status *with_ok(Status *, ...);
template <class T>
struct Pointee;
template <class T>
struct Pointee<T *> {
  using type = T;
};
template <class T>
struct Pointee<T *&&> {
  using type = T;
};
template <class Status>
using WithOK = typename Pointee<decltype(::opkiln::with_ok(some<Status *>(), 0))>::type;

// `x.member` becomes `dot<Adapter>(x).member`, and `p->member` becomes `arrow<Adapter>(p)->member`.
// Where `Adapter::wrap` takes the object, its result has the member instead.
template <class Adapter, class Object, class = void>
struct Dot {
  using Same = Object &&;
};
template <class Adapter, class Pointer, class = void>
struct Arrow {
  using Same = Pointer &&;
};

#if !defined(__CUDACC_RTC__)
// An adapter that takes an rvalue gets one as such, and any other gets it as an lvalue.
template <class Adapter, class Object>
auto adapt(Object &&object, int) -> decltype(Adapter::wrap(some<Object>())) {
  return Adapter::wrap(static_cast<Object &&>(object));
}
template <class Adapter, class Object>
auto adapt(Object &&object, long) -> decltype(Adapter::wrap(object)) {
  return Adapter::wrap(object);
}

template <class Adapter, class Object>
struct Dot<Adapter, Object,
           typename Valid<decltype(::opkiln::adapt<Adapter>(some<Object>(), 0))>::type> {
  using Wrapped = decltype(::opkiln::adapt<Adapter>(some<Object>(), 0));
};
template <class Adapter, class Pointer>
struct Arrow<Adapter, Pointer, typename Valid<decltype(Adapter::wrap(*some<Pointer &>()))>::type> {
  struct Wrapped {
    decltype(Adapter::wrap(*some<Pointer &>())) object;
    const decltype(object) *operator->() const { return &object; }
  };
};

template <class Adapter, class Object>
typename Dot<Adapter, Object>::Wrapped dot(Object &&object) {
  return ::opkiln::adapt<Adapter>(static_cast<Object &&>(object), 0);
}
template <class Adapter, class Pointer>
typename Arrow<Adapter, Pointer>::Wrapped arrow(Pointer &&pointer) {
  return {Adapter::wrap(*pointer)};
}
#endif

template <class Adapter, class Object>
OPKILN_ANYWHERE constexpr typename Dot<Adapter, Object>::Same dot(Object &&object) noexcept {
  return static_cast<Object &&>(object);
}
template <class Adapter, class Pointer>
OPKILN_ANYWHERE constexpr typename Arrow<Adapter, Pointer>::Same arrow(Pointer &&pointer) noexcept {
  return static_cast<Pointer &&>(pointer);
}

// max and min, also of a long with a long long. Both were TensorFlow's int64.
template <class A, class B>
struct Int64 {};
template <class T>
struct Int64<T, T> {
  using type = T;
};
#define OPKILN_MIXED(A, B, Result)               \
  template <>                                    \
  struct Int64<A, B> : Int64<Result, Result> {}; \
  template <>                                    \
  struct Int64<B, A> : Int64<Result, Result> {};
OPKILN_MIXED(long, long long, long)
OPKILN_MIXED(unsigned long, unsigned long long, unsigned long)
// CUDA has these too.
OPKILN_MIXED(long long, unsigned long long, unsigned long long)
OPKILN_MIXED(long long, unsigned long, unsigned long)
OPKILN_MIXED(long, unsigned long long, unsigned long long)
#undef OPKILN_MIXED
template <class A, class B>
OPKILN_ANYWHERE constexpr typename Int64<A, B>::type int64_max(A a, B b) {
  return a < b ? b : a;
}
template <class A, class B>
OPKILN_ANYWHERE constexpr typename Int64<A, B>::type int64_min(A a, B b) {
  return b < a ? b : a;
}

// These adapters need TensorFlow's headers, so they are in bridges/, which their rows include.
struct ThenCalls;
struct CublasCalls;
struct OldStringPiece;
struct OldStatusOr;
struct OldAllocationAttributes;
struct OldAllocator;
struct OldDeviceDescription;

}  // namespace opkiln

// Each method that was renamed, and the name that it has instead.
#define OPKILN_RENAMED_METHODS(X)                                   \
  X(tensorflow_gpu_device_info, tensorflow_accelerator_device_info) \
  X(tensorflow_accelerator_device_info, tensorflow_gpu_device_info) \
  X(getNumCudaMultiProcessors, getNumGpuMultiProcessors)            \
  X(maxCudaThreadsPerBlock, maxGpuThreadsPerBlock)                  \
  X(maxCudaThreadsPerMultiProcessor, maxGpuThreadsPerMultiProcessor)

#if defined(__CUDACC_RTC__)

// Nothing that an adapter is for exists on the device.
namespace opkiln {
struct StatusMessage;
struct PersistentContext;
struct OldStream;
struct DeviceHealth;
struct PointerAttributes;
#define OPKILN_RENAMED(old, now) struct renamed_##old;
OPKILN_RENAMED_METHODS(OPKILN_RENAMED)
#undef OPKILN_RENAMED
}  // namespace opkiln

#else

struct CUstream_st;
struct cudaPointerAttributes;
namespace tensorflow {
class Tensor;
class TensorShape;
class OpKernelConstruction;
class OpKernelContext;
}  // namespace tensorflow
namespace stream_executor {
class Stream;
}
namespace Eigen {
struct GpuDevice;
}

namespace opkiln {

// `Only<const A, A, B>::type` exists, since A is listed.
template <class T, class... Listed>
struct Only {};
template <class T, class First, class... Rest>
struct Only<T, First, Rest...> : Only<T, Rest...> {};
template <class T, class... Rest>
struct Only<T, T, Rest...> {
  using type = T;
};
template <class T, class... Rest>
struct Only<const T, T, Rest...> {
  using type = T;
};

template <class Object>
typename Only<Object, tensorflow::Tensor>::type *is_tensor(const Object &, int);
template <class Object>
void *is_tensor(const Object &, long);
template <class String, class Text>
Text text(tensorflow::Tensor *, String *, String *, Text *);
template <class Written>
Written text(void *, Written *, void *, void *);

template <class T>
T *without_const(const T *object) {
  return const_cast<T *>(object);
}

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

struct StatusMessage {
  template <class Status>
  struct Wrapped {
    const Status &status;
    template <class Late = Status>
    auto error_message() const -> decltype(some<const Late &>().ToString()) {
      return {status.message().data(), status.message().size()};
    }
  };
  template <class Status>
  static auto pick(const Status &status, int) -> decltype(void(status.error_message()));
  template <class Status>
  static auto pick(const Status &status, long)
      -> decltype(status.IgnoreError(), status.raw_code(), Wrapped<Status>{status});
  template <class Status>
  static auto wrap(const Status &status) ->
      typename Only<decltype(pick(status, 0)), Wrapped<Status>>::type {
    return {status};
  }
};

#define OPKILN_RENAMED(old, now)                                           \
  struct renamed_##old {                                                   \
    template <class Object>                                                \
    struct Wrapped {                                                       \
      Object &object;                                                      \
      template <class Late = Object>                                       \
      auto old() const -> decltype(some<Late &>().now()) {                 \
        return object.now();                                               \
      }                                                                    \
    };                                                                     \
    template <class Object>                                                \
    static auto pick(Object &object, int) -> decltype(void(object.old())); \
    template <class Object>                                                \
    static auto pick(Object &object, long)                                 \
        -> decltype(void(object.now()), Wrapped<Object>{object});          \
    template <class Object>                                                \
    static auto wrap(Object &object) ->                                    \
        typename Only<decltype(pick(object, 0)), Wrapped<Object>>::type {  \
      return {object};                                                     \
    }                                                                      \
  };
OPKILN_RENAMED_METHODS(OPKILN_RENAMED)
#undef OPKILN_RENAMED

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
struct PersistentContext {
  template <class Context>
  struct Wrapped {
    Context &context;
    template <class Type, class Shape = tensorflow::TensorShape, class Tensor, class... Attributes>
    auto allocate_persistent(Type type, const Shape &shape, Persistent<Tensor> *into,
                             typename Address<Tensor>::type tensor, Attributes... attributes) const
        -> decltype(context.allocate_temp(type, shape, &into->tensor, attributes...)) {
      if (tensor) *tensor = &into->tensor;
      return context.allocate_temp(type, shape, &into->tensor, attributes...);
    }
  };
  template <class Context>
  static Wrapped<
      typename Only<Context, tensorflow::OpKernelConstruction, tensorflow::OpKernelContext>::type>
  wrap(Context &context) {
    return {context};
  }
};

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
  return StreamHandle{stream.platform_specific_handle().stream};  // nvcc drops bare braces
}
template <class Stream>
StreamHandle stream_handle(Stream &stream, long) {
  return StreamHandle{*stream.implementation()->GpuStreamMemberHack()};
}
template <class Stream>
StreamHandle stream_value(Stream *stream) {
  return stream_handle(*stream, 0);
}

struct OldStream {
  template <class Stream>
  struct Wrapped {
    Stream &stream;
    StreamHandle implementation() const { return stream_handle(stream, 0); }
  };
  template <class Stream, class = typename Only<Stream, stream_executor::Stream>::type>
  static Wrapped<Stream> wrap(Stream &stream) {
    return {stream};
  }
};

// Eigen's GpuDevice::ok() is simply false where nvcc is not the compiler.
struct DeviceHealth {
  template <class Device>
  struct Wrapped {
    const Device &device;
    bool ok() const {
      auto state = cudaStreamQuery(device.stream());
      return state == decltype(state)::cudaSuccess || state == decltype(state)::cudaErrorNotReady;
    }
  };
  template <class Device,
            class = typename Only<decltype(&Device::ok), bool (Eigen::GpuDevice::*)() const>::type>
  static Wrapped<Device> wrap(const Device &device) {
    return {device};
  }
};

struct PointerAttributes {
  template <class Type>
  struct Wrapped {
    Type memoryType;
    int isManaged;
  };
  template <class Attributes, class = typename Only<Attributes, cudaPointerAttributes>::type>
  static auto wrap(const Attributes &attributes) -> Wrapped<decltype(attributes.type)> {
    return {attributes.type, attributes.type == decltype(attributes.type)::cudaMemoryTypeManaged};
  }
};

}  // namespace opkiln

#endif
