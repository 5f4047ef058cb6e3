// Eigen's tensor maps, laid out and named as on the host, for element access. Tensor expressions
// are absent, so a kernel that has one goes to nvcc.
#pragma once

#include "std_array.h"

namespace Eigen {

struct DefaultDevice;
struct GpuDevice;
struct ThreadPoolDevice;

// These classes have only Eigen's common members, and a trait would take the lack of another for an
// answer. So none can be used in a view whose code asks such questions.
#if defined(OPKILN_USE_CLASS_TRAITS) || defined(OPKILN_USE_TENSOR_TYPES) || \
    (defined(OPKILN_USE_TRAITS) && defined(OPKILN_USE_TENSOR_MEMBERS))
#define OPKILN_UNQUESTIONED(T) \
  static_assert(sizeof(T *) == 0, "opkiln: type traits together with Eigen's tensors")
#else
#define OPKILN_UNQUESTIONED(T) static_assert(true)
#endif

#ifndef EIGEN_EMULATE_ARRAY_H
// In a CUDA file this is a class with constructors, and no std::array.
template <class T, size_t N>
class array {
  OPKILN_UNQUESTIONED(T);

 public:
  using value_type = T;
  using iterator = T *;
  using const_iterator = const T *;

  array() {}
  array(const T &only) : values{only} { static_assert(N == 1, "one value for each element"); }
  template <class... More, class = std::enable_if_t<(std::is_convertible_v<More, T> && ...)>>
  array(const T &first, const T &second, const More &...more) : values{first, second, T(more)...} {
    static_assert(N == 2 + sizeof...(More), "one value for each element");
  }
  array(std::initializer_list<T> list) {
    for (size_t i = 0; i < list.size(); i++) values[i] = list.begin()[i];
  }

  static constexpr size_t size() { return N; }
#define OPKILN_ACCESS(cv)                             \
  cv T &operator[](size_t i) cv { return values[i]; } \
  cv T &at(size_t i) cv { return values[i]; }         \
  cv T &front() cv { return values[0]; }              \
  cv T &back() cv { return values[N - 1]; }           \
  cv T *begin() cv { return values; }                 \
  cv T *end() cv { return values + N; }
  OPKILN_ACCESS()
  OPKILN_ACCESS(const)
#undef OPKILN_ACCESS

  T values[N];
};

template <class T>
class array<T, 0> {
  OPKILN_UNQUESTIONED(T);
  T unused_ = T();

 public:
  array() {}
  static constexpr size_t size() { return 0; }
  T &operator[](size_t) { return unused_; }
  const T &operator[](size_t) const { return unused_; }
};

template <class T, size_t N>
bool operator==(const array<T, N> &a, const array<T, N> &b) {
  bool same = true;
  for (size_t i = 0; same && i != N; i++) same = !(a[i] != b[i]);
  return same;
}
#endif

// Releases differ for negative and very large numbers, so this needs the real Eigen. The formula
// here is that of the releases with no div_ceil, and loses to a real one.
#ifdef EIGEN_MACROS_H
namespace numext {
template <class T, class... None>
constexpr T div_ceil(T x, T y, None...) {
  return static_cast<T>((x + y - 1) / y);
}
}  // namespace numext
template <class T>
constexpr T divup(T x, T y) {
  return numext::div_ceil(x, y);
}
#endif

template <class IndexType, int Rank>
struct DSizes : array<IndexType, Rank> {
  OPKILN_UNQUESTIONED(IndexType);
  using Base = array<IndexType, Rank>;
  static constexpr int count = Rank;

  DSizes() {
    for (int i = 0; i < Rank; i++) (*this)[i] = 0;
  }
  explicit DSizes(const array<IndexType, Rank> &sizes) : array<IndexType, Rank>(sizes) {}
  template <class... More>
  explicit DSizes(IndexType first, More... more) {
    static_assert(1 + sizeof...(More) == Rank, "one size for each dimension");
    const IndexType sizes[] = {first, IndexType(more)...};
    for (int i = 0; i < Rank; i++) (*this)[i] = sizes[i];
  }

  Index rank() const { return Rank; }
  IndexType TotalSize() const {
    IndexType total = 1;
    for (int i = 0; i < Rank; i++) total *= (*this)[i];
    return total;
  }
};

template <ptrdiff_t... Extents>
struct Sizes {
  OPKILN_UNQUESTIONED(Sizes);
  static constexpr ptrdiff_t count = sizeof...(Extents), total_size = (Extents * ... * 1);
  static constexpr ptrdiff_t TotalSize() { return total_size; }
  constexpr ptrdiff_t rank() const { return count; }
  constexpr ptrdiff_t operator[](ptrdiff_t i) const {
    const ptrdiff_t extents[] = {Extents..., 0};
    return i >= 0 && i < count ? extents[i] : 0;
  }
};

// A tensor that owns its elements has only a name and a description here.
template <class T, class Shape, int Options, class IndexType>
struct TensorDescription {
  using Scalar = T;
  using Dimensions = Shape;
  using Index = IndexType;
  static constexpr Index NumIndices = Shape::count;
  static constexpr int Layout = Options & RowMajor;
};
template <class T, int Rank, int Options = 0, class IndexType = DenseIndex>
class Tensor;
template <class T, class Shape, int Options = 0, class IndexType = DenseIndex>
class TensorFixedSize;

template <class Plain>
struct TensorDescribed;
template <class T, int Rank, int Options, class IndexType>
struct TensorDescribed<Tensor<T, Rank, Options, IndexType>>
    : TensorDescription<T, DSizes<IndexType, Rank>, Options, IndexType> {};
template <class T, class Shape, int Options, class IndexType>
struct TensorDescribed<TensorFixedSize<T, Shape, Options, IndexType>>
    : TensorDescription<T, Shape, Options, IndexType> {};

template <class T>
struct MakePointer {
  using Type = T *;
  using ConstType = const T *;
};

template <class Plain, int Alignment = Unaligned, template <class> class Pointer = MakePointer>
class TensorMap : public TensorDescribed<std::remove_const_t<Plain>> {
  OPKILN_UNQUESTIONED(Plain);
  static_assert(std::is_same_v<Pointer<int>, MakePointer<int>>,
                "opkiln: a tensor of other pointers");
  using Described = TensorDescribed<std::remove_const_t<Plain>>;
  using Element = std::conditional_t<std::is_const_v<Plain>, const typename Described::Scalar,
                                     typename Described::Scalar>;

 public:
  using Described::NumIndices;
  using typename Described::Dimensions;
  using typename Described::Index;
  using typename Described::Scalar;
  using Self = TensorMap;
  using PointerType = Scalar *;
  using PointerConstType = const Scalar *;
  using StoragePointerType = Element *;
  using StorageRefType = Element &;
  static constexpr int Options = Alignment;
  enum { IsAligned = (Alignment & Aligned) != 0, CoordAccess = 1, RawAccess = 1 };

  template <class... More>
  TensorMap(Element *data, Index first, More... more) : data_(data), dimensions_(first, more...) {}
  TensorMap(Element *data, const array<Index, NumIndices> &sizes)
      : data_(data), dimensions_(sizes) {}
  TensorMap(Element *data) : data_(data) { static_assert(NumIndices == 0, "sizes are missing"); }
  TensorMap(const TensorMap &) = default;
  // In Eigen this copies the elements.
  TensorMap &operator=(const TensorMap &) = delete;

  Index rank() const { return NumIndices; }
  Index dimension(Index i) const { return dimensions_[i]; }
  const Dimensions &dimensions() const { return dimensions_; }
  Index size() const { return dimensions_.TotalSize(); }
  Element *data() const { return data_; }

  Element &operator()() const {
    static_assert(NumIndices == 0, "indices are missing");
    return *data_;
  }
  Element &operator()(Index i) const { return data_[i]; }
  Element &operator()(const array<Index, NumIndices> &indices) const { return at(indices); }
  template <class... More>
  Element &operator()(Index first, Index second, More... more) const {
    static_assert(2 + sizeof...(More) == NumIndices, "one index for each dimension");
    const Index indices[] = {first, second, Index(more)...};
    return at(indices);
  }

 private:
  template <class Indices>
  Element &at(const Indices &indices) const {
    Index offset = 0;
#pragma unroll
    for (int i = 0; i < NumIndices; i++) {
      const int axis = Described::Layout == RowMajor ? i : NumIndices - 1 - i;
      offset = offset * dimensions_[axis] + indices[axis];
    }
    return data_[offset];
  }

  Element *data_;
  Dimensions dimensions_;
};
#undef OPKILN_UNQUESTIONED

}  // namespace Eigen
