// The types, macros and small functions of TensorFlow's that device code names.
#pragma once

#include "eigen_tensor.h"
#include "std_complex.h"

#define TF_PREDICT_TRUE(condition) (condition)
#define TF_PREDICT_FALSE(condition) (condition)
#define TF_ATTRIBUTE_ALWAYS_INLINE
#define TF_ATTRIBUTE_NOINLINE __noinline__
#define TF_ATTRIBUTE_UNUSED [[maybe_unused]]
#define TF_ATTRIBUTE_COLD
#define TF_MUST_USE_RESULT
#define TF_EXPORT
#define TF_FALLTHROUGH_INTENDED [[fallthrough]]
#define TF_ARRAYSIZE(values) (sizeof(values) / sizeof(*(values)))
#define TF_DISALLOW_COPY_AND_ASSIGN(Type) \
  Type(const Type &) = delete;            \
  void operator=(const Type &) = delete
#define ABSL_PREDICT_TRUE TF_PREDICT_TRUE
#define ABSL_PREDICT_FALSE TF_PREDICT_FALSE
#define ABSL_ATTRIBUTE_ALWAYS_INLINE
#define ABSL_ATTRIBUTE_UNUSED TF_ATTRIBUTE_UNUSED

namespace opkiln {
// Swallows the message of a debug check, which NDEBUG turns off.
struct Unheard {
  template <class T>
  const Unheard &operator<<(const T &) const {
    return *this;
  }
};
}  // namespace opkiln

#define DCHECK(condition) \
  while (false) ::opkiln::Unheard()
#define DCHECK_EQ(a, b) DCHECK(a == b)
#define DCHECK_NE(a, b) DCHECK(a != b)
#define DCHECK_LT(a, b) DCHECK(a < b)
#define DCHECK_LE(a, b) DCHECK(a <= b)
#define DCHECK_GT(a, b) DCHECK(a > b)
#define DCHECK_GE(a, b) DCHECK(a >= b)

namespace absl {}

namespace tensorflow {

namespace errors {}
namespace functor {}
namespace shape_inference {}

class OpKernel {};
class OpKernelConstruction;
class OpKernelContext;
class Tensor;
class TensorShape;

typedef int8_t int8;
typedef int16_t int16;
typedef int32_t int32;
typedef uint8_t uint8;
typedef uint16_t uint16;
typedef uint32_t uint32;
#ifdef OPKILN_INT64_IS_LONG_LONG
typedef long long int64;
typedef unsigned long long uint64;
#else
typedef int64_t int64;
typedef uint64_t uint64;
#endif
typedef std::complex<float> complex64;
typedef std::complex<double> complex128;
#if !defined(EIGEN_CORE_H) || defined(EIGEN_BFLOAT16_H)
typedef Eigen::bfloat16 bfloat16;
#endif

constexpr uint8 kuint8max = UINT8_MAX;
constexpr uint16 kuint16max = UINT16_MAX;
constexpr uint32 kuint32max = UINT32_MAX;
constexpr uint64 kuint64max = UINT64_MAX;
constexpr int8 kint8min = INT8_MIN, kint8max = INT8_MAX;
constexpr int16 kint16min = INT16_MIN, kint16max = INT16_MAX;
constexpr int32 kint32min = INT32_MIN, kint32max = INT32_MAX;
constexpr int64 kint64min = INT64_MIN, kint64max = INT64_MAX;

enum TensorFormat {
  FORMAT_NHWC,
  FORMAT_NCHW,
  FORMAT_NCHW_VECT_C,
  FORMAT_NHWC_VECT_W,
  FORMAT_HWNC,
  FORMAT_HWCN
};

template <class T, int Rank = 1, class IndexType = Eigen::DenseIndex>
struct TTypes {
 private:
  template <class Element, int N, int Alignment, class Index = IndexType>
  using Map = Eigen::TensorMap<Eigen::Tensor<Element, N, Eigen::RowMajor, Index>, Alignment>;
  template <class Element, int Alignment>
  using Single =
      Eigen::TensorMap<Eigen::TensorFixedSize<Element, Eigen::Sizes<>, Eigen::RowMajor, IndexType>,
                       Alignment>;

 public:
#define OPKILN_MAPS(Name, Template, ...)                             \
  using Name = Template<T, __VA_ARGS__ Eigen::Aligned>;              \
  using Const##Name = Template<const T, __VA_ARGS__ Eigen::Aligned>; \
  using Unaligned##Name = Template<T, __VA_ARGS__ Eigen::Unaligned>; \
  using UnalignedConst##Name = Template<const T, __VA_ARGS__ Eigen::Unaligned>;
  OPKILN_MAPS(Tensor, Map, Rank, )
  OPKILN_MAPS(Flat, Map, 1, )
  OPKILN_MAPS(Vec, Map, 1, )
  OPKILN_MAPS(Matrix, Map, 2, )
  OPKILN_MAPS(Scalar, Single, )
#undef OPKILN_MAPS
  using Tensor32Bit = Map<T, Rank, Eigen::Aligned, int>;
};

// Whether 0 <= index < limit.
template <class A, class B>
bool FastBoundsCheck(A index, B limit) {
  using Unsigned = std::make_unsigned_t<decltype(index + limit)>;
  return static_cast<Unsigned>(index) < static_cast<Unsigned>(limit);
}

namespace internal {
template <class T>
const T SubtleMustCopy(const T &value) {
  return static_cast<const volatile T &>(value);
}
}  // namespace internal

}  // namespace tensorflow
