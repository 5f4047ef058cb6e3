// The names that StreamExecutor lost. Their bridges include this after TensorFlow's headers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/types/span.h"
#include "tensorflow/core/lib/core/status.h"
#include "tensorflow/core/platform/stream_executor.h"

#if __has_include("tensorflow/core/platform/statusor.h") &&           \
                  !__has_include(                                     \
                      "tensorflow/stream_executor/lib/statusor.h") && \
                      !__has_include("tensorflow/compiler/xla/stream_executor/lib/statusor.h")
#include "tensorflow/core/platform/statusor.h"

namespace stream_executor {
namespace port {

using Status = ::tensorflow::Status;
using ::tensorflow::StatusOr;
template <class T>
using ArraySlice = ::absl::Span<const T>;
template <class T>
using MutableArraySlice = ::absl::Span<T>;

namespace error {
using Code = decltype(Status().code());
#define OPKILN_CODE(name) constexpr Code name = static_cast<Code>(::tensorflow::error::name);
OPKILN_CODE(OK)
OPKILN_CODE(CANCELLED)
OPKILN_CODE(UNKNOWN)
OPKILN_CODE(INVALID_ARGUMENT)
OPKILN_CODE(DEADLINE_EXCEEDED)
OPKILN_CODE(NOT_FOUND)
OPKILN_CODE(ALREADY_EXISTS)
OPKILN_CODE(PERMISSION_DENIED)
OPKILN_CODE(UNAUTHENTICATED)
OPKILN_CODE(RESOURCE_EXHAUSTED)
OPKILN_CODE(FAILED_PRECONDITION)
OPKILN_CODE(ABORTED)
OPKILN_CODE(OUT_OF_RANGE)
OPKILN_CODE(UNIMPLEMENTED)
OPKILN_CODE(INTERNAL)
OPKILN_CODE(UNAVAILABLE)
OPKILN_CODE(DATA_LOSS)
#undef OPKILN_CODE
}  // namespace error

inline Status UnimplementedError(::absl::string_view text) { return {error::UNIMPLEMENTED, text}; }
inline Status InternalError(::absl::string_view text) { return {error::INTERNAL, text}; }
inline Status InvalidArgumentError(::absl::string_view text) {
  return {error::INVALID_ARGUMENT, text};
}
inline Status FailedPreconditionError(::absl::string_view text) {
  return {error::FAILED_PRECONDITION, text};
}

}  // namespace port
}  // namespace stream_executor
#endif

namespace opkiln {

// While it lives, the executor's GPU is this thread's current one.
class ScopedActivateExecutorContext {
 public:
  template <class Executor>
  explicit ScopedActivateExecutorContext(Executor *executor) : active_(executor->Activate()) {}

 private:
  std::shared_ptr<void> active_;
};

struct OldDeviceDescription {
  template <class Description>
  struct Wrapped {
    const Description &description;
    // False for a device that is not CUDA's.
    bool cuda_compute_capability(int *major, int *minor) const {
      const auto capability = description.cuda_compute_capability();
      *major = capability.major;
      *minor = capability.minor;
      return *major > 0;
    }
  };
  template <class Description,
            class = typename Only<Description, stream_executor::DeviceDescription>::type>
  static Wrapped<Description> wrap(const Description &description) {
    return {description};
  }
};

// The base of an allocator whose methods take a stream first, as up to TensorFlow 1.14. Only one
// that ignores that parameter is bridged, since today's callers have no stream to give.
class StreamScratchAllocator : public stream_executor::ScratchAllocator {
  using Base = stream_executor::ScratchAllocator;
  using Size = ::tensorflow::int64;
  using Bytes = decltype(some<Base &>().AllocateBytes(0));

 public:
  virtual Size GetMemoryLimitInBytes(stream_executor::Stream *) { return -1; }
  virtual Bytes AllocateBytes(stream_executor::Stream *, Size size) = 0;
  Size GetMemoryLimitInBytes() override { return GetMemoryLimitInBytes(nullptr); }
  Bytes AllocateBytes(Size size) override { return AllocateBytes(nullptr, size); }
};

}  // namespace opkiln
