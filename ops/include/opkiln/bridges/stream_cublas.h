// The ThenBlas* methods of which StreamExecutor kept nothing, as calls to cuBLAS on the same
// stream.
#pragma once

#include <cublas_v2.h>
#include <opkiln/bridges/stream.h>

#include <climits>
#include <map>
#include <mutex>

namespace opkiln {
namespace then {

struct __attribute__((visibility("hidden"))) Handles {
  std::mutex mutex;                           // is held for as long as one is in use
  std::map<const void *, cublasHandle_t> of;  // by stream; they last as long as the process

  static Handles &all() {
    static auto *handles = new Handles;
    return *handles;
  }
};

// Runs `call` with the stream's handle. `mode` says where its scalars are.
template <class Stream, class Call>
Stream &with_cublas(Stream &stream, const char *method, uint64_t size, cublasPointerMode_t mode,
                    Call call) {
  std::lock_guard<std::mutex> lock(Handles::all().mutex);
  cublasHandle_t &handle = Handles::all().of[&stream];
  cublasStatus_t result = size > INT_MAX ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
  if (!result && !handle) result = cublasCreate(&handle);
  if (!result) result = cublasSetStream(handle, stream_handle(stream, 0).gpu_stream());
  if (!result) result = cublasSetPointerMode(handle, mode);
  if (!result) result = call(handle);
  if (!result) return stream;
  const std::string text = "cuBLAS gave status " + std::to_string(result);
  return check(stream, method, Status(code + ::tensorflow::error::INTERNAL, text));
}

template <class T>
T *data(const DeviceMemory<T> &memory) {
  return static_cast<T *>(const_cast<void *>(memory.opaque()));
}

}  // namespace then

template <class Stream>
struct CublasMethods {
  Stream &stream;
  template <class T>
  using Memory = then::DeviceMemory<T>;

#define OPKILN_CUBLAS(size, mode, function, ...)                               \
  return then::with_cublas(stream, __func__, size, CUBLAS_POINTER_MODE_##mode, \
                           [&](cublasHandle_t handle) { return function(handle, __VA_ARGS__); })
#define OPKILN_CUBLAS_METHODS(T, S)                                                                \
  Stream &ThenBlasAxpy(uint64_t n, T alpha, const Memory<T> &x, int incx, Memory<T> *y, int incy)  \
      const {                                                                                      \
    OPKILN_CUBLAS(n, HOST, cublas##S##axpy, n, &alpha, then::data(x), incx, then::data(*y), incy); \
  }                                                                                                \
  Stream &ThenBlasCopy(uint64_t n, const Memory<T> &x, int incx, Memory<T> *y, int incy) const {   \
    OPKILN_CUBLAS(n, HOST, cublas##S##copy, n, then::data(x), incx, then::data(*y), incy);         \
  }                                                                                                \
  Stream &ThenBlasSwap(uint64_t n, Memory<T> *x, int incx, Memory<T> *y, int incy) const {         \
    OPKILN_CUBLAS(n, HOST, cublas##S##swap, n, then::data(*x), incx, then::data(*y), incy);        \
  }                                                                                                \
  Stream &ThenBlasDot(uint64_t n, const Memory<T> &x, int incx, const Memory<T> &y, int incy,      \
                      Memory<T> *result) const {                                                   \
    OPKILN_CUBLAS(n, DEVICE, cublas##S##dot, n, then::data(x), incx, then::data(y), incy,          \
                  then::data(*result));                                                            \
  }                                                                                                \
  Stream &ThenBlasNrm2(uint64_t n, const Memory<T> &x, int incx, Memory<T> *result) const {        \
    OPKILN_CUBLAS(n, DEVICE, cublas##S##nrm2, n, then::data(x), incx, then::data(*result));        \
  }                                                                                                \
  Stream &ThenBlasAsum(uint64_t n, const Memory<T> &x, int incx, Memory<T> *result) const {        \
    OPKILN_CUBLAS(n, DEVICE, cublas##S##asum, n, then::data(x), incx, then::data(*result));        \
  }                                                                                                \
  Stream &ThenBlasGer(uint64_t m, uint64_t n, T alpha, const Memory<T> &x, int incx,               \
                      const Memory<T> &y, int incy, Memory<T> *a, int lda) const {                 \
    OPKILN_CUBLAS(m | n, HOST, cublas##S##ger, m, n, &alpha, then::data(x), incx, then::data(y),   \
                  incy, then::data(*a), lda);                                                      \
  }
  OPKILN_CUBLAS_METHODS(float, S)
  OPKILN_CUBLAS_METHODS(double, D)
#undef OPKILN_CUBLAS_METHODS
#undef OPKILN_CUBLAS
};
struct CublasCalls : ForStream<CublasMethods> {};

}  // namespace opkiln
