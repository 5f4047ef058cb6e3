// The Then* methods of StreamExecutor's Stream, made of the calls that replaced them. Each puts its
// work on the same stream and returns that stream.
#pragma once

#include <opkiln/bridges/executor.h>

#include <cstdio>
#include <type_traits>
#include <utility>

#if __has_include("xla/stream_executor/fft.h")
#include "xla/stream_executor/blas.h"
#include "xla/stream_executor/fft.h"
#endif
#if __has_include("xla/stream_executor/stream_common.h")
#include "xla/stream_executor/stream_common.h"
#endif

namespace stream_executor {
class StreamCommon;
}

namespace opkiln {

// From runtime.cc, which a library for the CPU lacks.
__attribute__((weak, visibility("hidden"))) void fail_op(const char *reason);

namespace then {

using ::stream_executor::DeviceMemory;
using ::tensorflow::Status;

// Makes the stream's ok() false, through a method that only its subclasses may name.
template <class Common>
struct Marker : Common {
  static void mark(Common &stream) { (stream.*&Marker::CheckError)(false); }
};
template <class Stream, class Common = stream_executor::StreamCommon>
auto mark_failed(Stream &stream, int) -> decltype(void(sizeof(Common))) {
  Marker<Common>::mark(static_cast<Common &>(stream));
}
template <class Stream>
void mark_failed(Stream &, long) {}

// Most callers never look at the result, so a failure also becomes the op's error.
template <class Stream>
Stream &check(Stream &stream, const char *method, const Status &status) {
  if (status.ok()) return stream;
  const std::string reason = std::string(method) + " failed: " + status.ToString();
  std::fprintf(stderr, "opkiln: %s\n", reason.c_str());
  if (fail_op) fail_op(reason.c_str());
  mark_failed(stream, 0);
  return stream;
}

inline Status status_of(const Status &status) { return status; }
inline Status status_of(bool done) {
  return done ? Status() : Status(code + ::tensorflow::error::INTERNAL, "see TensorFlow's log");
}

// Converts to the options of a BLAS call. They would let float be rounded to TensorFloat-32.
struct FullPrecision {
  template <class Options, class = decltype(some<Options &>().allow_tf32)>
  operator Options() const {
    Options options;
    options.allow_tf32 = false;
    return options;
  }
};

// The type of alpha and beta for matrices of T.
template <class T>
using Scalar = typename std::conditional<sizeof(T) == 2, float, T>::type;

// A matrix product gives a Status, as from TensorFlow 2.6 on. Before that it gave the stream, of
// which callers asked ok().
template <class Stream>
Status checked(Stream &stream, const char *method, const Status &status) {
  check(stream, method, status);
  return status;
}

// Runs `call` with the stream's BLAS.
template <class Stream, class Call>
Status with_blas(Stream &stream, Call call) {
  auto *blas = stream.parent()->AsBlas();
  if (!blas) return Status(code + ::tensorflow::error::INTERNAL, "cuBLAS could not be started");
  return status_of(call(*blas));
}

template <class Stream, class... A>
auto gemm(Stream &stream, int, A &&...a) -> decltype(stream.ThenBlasGemm(a...)) {
  return stream.ThenBlasGemm(a...);
}
template <class Stream, class... A>
auto gemm(Stream &stream, long, A &&...a) -> decltype(stream.ThenBlasGemm(a..., {})) {
  return stream.ThenBlasGemm(a..., {});
}
template <class Stream, class Transpose, class Alpha, class Beta, class T,
          class = decltype(some<Stream &>().platform_specific_handle())>
Status gemm(Stream &stream, char, Transpose ta, Transpose tb, uint64_t m, uint64_t n, uint64_t k,
            Alpha alpha, const DeviceMemory<T> &a, int lda, const DeviceMemory<T> &b, int ldb,
            Beta beta, DeviceMemory<T> *c, int ldc, long /*precision*/ = 0) {
  return checked(stream, "ThenBlasGemm", with_blas(stream, [&](auto &blas) {
                   return blas.BlasGemm(&stream, ta, tb, m, n, k, Scalar<T>(alpha), a, lda, b, ldb,
                                        Scalar<T>(beta), c, ldc, FullPrecision(), {});
                 }));
}
template <class Stream, class Transpose, class T,
          class = decltype(some<Stream &>().platform_specific_handle())>
Status gemm(Stream &stream, char, Transpose ta, Transpose tb, uint64_t m, uint64_t n, uint64_t k,
            const DeviceMemory<T> &a, int lda, const DeviceMemory<T> &b, int ldb,
            DeviceMemory<T> *c, int ldc, long /*precision*/ = 0) {
  return gemm(stream, char(), ta, tb, m, n, k, 1, a, lda, b, ldb, 0, c, ldc);
}

}  // namespace then

// An adapter whose methods are those of `Methods<Stream>`.
template <template <class> class Methods>
struct ForStream {
  template <class Stream, class = typename Only<Stream, stream_executor::Stream>::type>
  static Methods<Stream> wrap(Stream &stream) {
    return {stream};
  }
};

template <class Stream>
struct ThenMethods {
  Stream &stream;

#define OPKILN_THEN(name, now)                                            \
  template <class... A>                                                   \
  Stream &name(A &&...a) const {                                          \
    return then::check(stream, #name, stream.now(std::forward<A>(a)...)); \
  }
  OPKILN_THEN(ThenMemcpy, Memcpy)
  OPKILN_THEN(ThenMemcpyD2D, MemcpyD2D)
  OPKILN_THEN(ThenMemZero, MemZero)
  OPKILN_THEN(ThenMemset32, Memset32)
  OPKILN_THEN(ThenWaitFor, WaitFor)
  OPKILN_THEN(ThenRecordEvent, RecordEvent)
  OPKILN_THEN(ThenDoHostCallback, DoHostCallback)
  OPKILN_THEN(ThenDoHostCallbackWithStatus, DoHostCallbackWithStatus)
#undef OPKILN_THEN

  template <class T>
  Stream &ThenMemcpyD2H(const then::DeviceMemory<T> &from,
                        absl::Span<typename std::remove_cv<T>::type> to) const {
    return then::check(stream, "ThenMemcpyD2H", stream.MemcpyD2H(from, to));
  }
  template <class T>
  Stream &ThenMemcpyH2D(absl::Span<typename std::add_const<T>::type> from,
                        then::DeviceMemory<T> *to) const {
    return then::check(stream, "ThenMemcpyH2D", stream.MemcpyH2D(from, to));
  }

  template <class... A>
  Stream &ThenFft(A &&...a) const {
    auto *fft = stream.parent()->AsFft();
    return then::check(stream, "ThenFft", then::status_of(fft && fft->DoFft(&stream, a...)));
  }

#define OPKILN_THEN_BLAS(name)                                                       \
  template <class... A>                                                              \
  Stream &Then##name(A &&...a) const {                                               \
    return blas("Then" #name, [&](auto &on) { return on.Do##name(&stream, a...); }); \
  }
  OPKILN_THEN_BLAS(BlasScal)
  OPKILN_THEN_BLAS(BlasGemv)
  OPKILN_THEN_BLAS(BlasTrsm)
  OPKILN_THEN_BLAS(BlasTrsmBatched)
#undef OPKILN_THEN_BLAS

  template <class... A>
  auto ThenBlasGemm(A &&...a) const -> decltype(then::gemm(stream, 0, a...)) {
    return then::gemm(stream, 0, a...);
  }

  template <class Transpose, class Alpha, class Beta, class T>
  then::Status ThenBlasGemmStridedBatched(Transpose ta, Transpose tb, uint64_t m, uint64_t n,
                                          uint64_t k, Alpha alpha, const then::DeviceMemory<T> &a,
                                          int lda, int64_t stride_a, const then::DeviceMemory<T> &b,
                                          int ldb, int64_t stride_b, Beta beta,
                                          then::DeviceMemory<T> *c, int ldc, int64_t stride_c,
                                          int count, long /*precision*/ = 0) const {
    return then::checked(
        stream, "ThenBlasGemmStridedBatched", then::with_blas(stream, [&](auto &on) {
          return on.BlasGemmStridedBatched(&stream, ta, tb, m, n, k, then::Scalar<T>(alpha), a, lda,
                                           stride_a, b, ldb, stride_b, then::Scalar<T>(beta), c,
                                           ldc, stride_c, count, then::FullPrecision(), {});
        }));
  }

  template <class Transpose, class Alpha, class Beta, class A, class B, class C>
  Stream &ThenBlasGemmBatchedWithScratch(Transpose ta, Transpose tb, uint64_t m, uint64_t n,
                                         uint64_t k, Alpha alpha, const A &a, int lda, const B &b,
                                         int ldb, Beta beta, const C &c, int ldc, int count,
                                         stream_executor::ScratchAllocator *scratch) const {
    if (!scratch)
      return ThenBlasGemmBatched(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, count);
    return blas("ThenBlasGemmBatched", [&](auto &on) {
      return on.DoBlasGemmBatched(&stream, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
                                  count, then::FullPrecision(), scratch, {});
    });
  }

  // TensorFlow now needs an allocator for this, so it is one product after another.
  template <class Transpose, class Alpha, class Beta, class A, class B, class C>
  Stream &ThenBlasGemmBatched(Transpose ta, Transpose tb, uint64_t m, uint64_t n, uint64_t k,
                              Alpha alpha, const A &a, int lda, const B &b, int ldb, Beta beta,
                              const C &c, int ldc, int count) const {
    for (int i = 0; i < count; i++)
      if (!ThenBlasGemm(ta, tb, m, n, k, alpha, *a[i], lda, *b[i], ldb, beta, c[i], ldc).ok())
        break;
    return stream;
  }

  template <class Call>
  Stream &blas(const char *method, Call call) const {
    return then::check(stream, method, then::with_blas(stream, call));
  }
};
struct ThenCalls : ForStream<ThenMethods> {};

}  // namespace opkiln
