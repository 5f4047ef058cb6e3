// The same for device code, where constant expressions show the values without a GPU.
struct GpuDevice;

namespace ledger {
struct Status {
  int value;
  __host__ __device__ static constexpr Status OK() { return Status{2}; }
};
struct Lanes {
  __host__ __device__ constexpr int __any(int x) const { return x + 3; }
  __host__ __device__ constexpr int inside() const { return __any(1); }
  __host__ __device__ constexpr int ok() const { return 5; }
  __host__ __device__ constexpr double atomicAdd(double *, double x) const { return x * 2; }
};
__host__ __device__ constexpr double atomicAdd(double *, double x) { return x * 3; }
__host__ __device__ constexpr double added() { return atomicAdd(nullptr, 2); }
}  // namespace ledger

template <class T>
__host__ __device__ constexpr char atomicMax(T *, T) {
  return 9;
}

__global__ void own_names(int *out, const ledger::Lanes *pointer) {
  static_assert(ledger::Status::OK().value == 2, "");
  static_assert(ledger::Lanes().__any(4) == 7, "");
  static_assert(ledger::Lanes().inside() == 4, "");
  static_assert(ledger::Lanes().ok() == 5, "");
  static_assert(ledger::Lanes().atomicAdd(nullptr, 2) == 4, "");
  static_assert(ledger::added() == 6, "");
  static_assert(atomicMax((long *)nullptr, 1L) == 9, "");
  atomicMin((long *)out, *out);
  atomicCAS((unsigned long *)out, 1, 2UL);
  *out = __any(*out) + pointer[1].ok() + (pointer + 2)->ok();
}
