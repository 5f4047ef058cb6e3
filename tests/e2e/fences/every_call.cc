// Defines `work`, which makes each call in names.inc through CUDA's own declaration of it. The nth
// argument is n, counted from 1, and the stream is the one given.
#include <cuda_runtime_api.h>

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace {

template <class T>
struct Argument {
  static_assert(sizeof(T) <= 8 && !std::is_floating_point<T>::value, "it must travel as a word");
  static T make(std::uint64_t number, cudaStream_t) {
    T value;
    std::memcpy(&value, &number, sizeof value);
    return value;
  }
};
#define ARGUMENT(T, ...)                                                             \
  template <>                                                                        \
  struct Argument<T> {                                                               \
    static T make(std::uint64_t number, cudaStream_t stream) { return __VA_ARGS__; } \
  };
ARGUMENT(cudaStream_t, stream)
ARGUMENT(dim3, dim3(number))
ARGUMENT(cudaPitchedPtr, {nullptr, 0, 0, number})
ARGUMENT(cudaExtent, {0, 0, number})
#if CUDART_VERSION >= 11080
ARGUMENT(const cudaLaunchConfig_t *, new cudaLaunchConfig_t{1, 1, 0, stream, nullptr, 0})
#endif

template <class... A, std::size_t... I>
void call(cudaError_t (*function)(A...), cudaStream_t stream, std::index_sequence<I...>) {
  function(Argument<A>::make(I + 1, stream)...);
}
template <class... A>
void call(cudaError_t (*function)(A...), cudaStream_t stream) {
  call(function, stream, std::index_sequence_for<A...>());
}

}  // namespace

extern "C" void work(cudaStream_t stream) {
#define CALL(name) call(name, stream);
#include "names.inc"
}
