// Eigen::NumTraits and Eigen::numext for real scalars. ops/tensorflow/stand_ins.c lists these
// names; any other brings in the real Eigen, and so does a static assertion that fails.
#pragma once

#include "eigen_bfloat16.h"
#include "eigen_half.h"

namespace Eigen {

template <class T>
constexpr bool opkiln_is_float = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                                 std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

template <class T>
struct NumTraits {
  using Limits = std::numeric_limits<T>;
  static_assert(opkiln_is_float<T> || std::is_integral_v<T>, "this needs the real Eigen");
  enum { IsInteger = Limits::is_integer, IsSigned = Limits::is_signed, IsComplex = 0 };
  typedef T Real;
  typedef T Literal;

  static constexpr T highest() { return Limits::max(); }
  static constexpr T lowest() { return Limits::lowest(); }
  static constexpr T infinity() { return Limits::infinity(); }
  static constexpr T quiet_NaN() { return Limits::quiet_NaN(); }
  static constexpr int digits() { return Limits::digits; }
  static constexpr T epsilon() {
    // Eigen's value for half is not the format's.
    if constexpr (std::is_same_v<T, half>)
      return half_impl::raw_uint16_to_half(0x0800);
    else
      return Limits::epsilon();
  }
  static constexpr T dummy_precision() {
    if constexpr (std::is_same_v<T, half>)
      return half_impl::raw_uint16_to_half(0x211f);
    else if constexpr (std::is_same_v<T, bfloat16>)
      return bfloat16_impl::raw_uint16_to_bfloat16(0x3d4d);
    else
      return T(IsInteger ? 0 : sizeof(T) == sizeof(float) ? 1e-5 : 1e-12);
  }
};

namespace numext {
using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::int8_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

template <class To, class From>
To bit_cast(const From &from) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// On a GPU these are CUDA's, which drop a NaN.
template <class T>
T mini(const T &a, const T &b) {
  static_assert(std::is_arithmetic_v<T>, "this needs the real Eigen");
  return ::min(a, b);
}
template <class T>
T maxi(const T &a, const T &b) {
  static_assert(std::is_arithmetic_v<T>, "this needs the real Eigen");
  return ::max(a, b);
}

template <class T>
typename NumTraits<T>::Real abs(const T &x) {
  using std::abs;
  if constexpr (NumTraits<T>::IsSigned)
    return abs(x);
  else
    return x;
}

#define OPKILN_FORWARD(Result, name)                                         \
  template <class T>                                                         \
  Result name(const T &x) {                                                  \
    static_assert(std::is_floating_point_v<T>, "this needs the real Eigen"); \
    using std::name;                                                         \
    return static_cast<Result>(name(x));                                     \
  }
OPKILN_FORWARD(T, ceil)
OPKILN_FORWARD(T, cos)
OPKILN_FORWARD(T, exp)
OPKILN_FORWARD(T, floor)
OPKILN_FORWARD(T, log)
OPKILN_FORWARD(T, sin)
OPKILN_FORWARD(T, sqrt)
OPKILN_FORWARD(T, tan)
OPKILN_FORWARD(T, tanh)
OPKILN_FORWARD(bool, isfinite)
OPKILN_FORWARD(bool, isinf)
OPKILN_FORWARD(bool, isnan)
#undef OPKILN_FORWARD

}  // namespace numext
}  // namespace Eigen
