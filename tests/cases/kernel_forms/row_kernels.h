// Qualifiers and launches hidden in macros, and kernels in a header.
#ifndef ROW_KERNELS_H_
#define ROW_KERNELS_H_

#ifdef __CUDACC__
#define EITHER_SIDE __host__ __device__ inline
#else
#define EITHER_SIDE inline
#endif
#define KERNEL __global__ void
#define FOR_EACH_ROW(kernel, ...) kernel<<<rows, kWidth>>>(__VA_ARGS__)

constexpr int kWidth = 64;

// No qualifier: a kernel may call it only because it is constexpr.
constexpr int last_of(int count) { return count - 1; }

EITHER_SIDE float twice(float x) { return x + x; }

enum class End { kFirst, kLast };

template <End Which>
KERNEL pick_end(const float* x, double* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = twice(x[blockIdx.x * kWidth]);
}

template <>
KERNEL pick_end<End::kLast>(const float* x, double* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = x[blockIdx.x * kWidth + last_of(kWidth)];
}

#define DEFINE_FOLD(name, combine)                              \
  static KERNEL fold_##name(const float* x, double* out) {      \
    if (threadIdx.x != 0) return;                               \
    const float* row = x + blockIdx.x * kWidth;                 \
    float kept = row[0];                                        \
    for (int i = 1; i < kWidth; i++) kept = combine(kept, row[i]); \
    out[blockIdx.x] = kept;                                     \
  }
DEFINE_FOLD(least, min)
DEFINE_FOLD(most, max)

#endif
