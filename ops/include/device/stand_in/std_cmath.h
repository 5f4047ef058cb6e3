// <cmath>. NVRTC has each function for float and for double. This adds the standard's rule for
// other arguments: integers, and mixed types, compute in double. fpclassify, isnormal, isgreater
// and their kin are absent: nvcc accepts them in a kernel, but has no device code for them.
#pragma once

#include "std_type_traits.h"

namespace opkiln {
template <class Result, class... T>
using IfIntegers = std::enable_if_t<(std::opkiln_is_integer<T> && ...), Result>;
template <class Result, class... T>
using IfNumbers =
    std::enable_if_t<((std::opkiln_is_number<T> && sizeof(T) <= sizeof(double)) && ...), Result>;
// Overloads for long double have no stand-in, and must not leave their calls to the user's
// functions.
template <class... T>
using IfLongDouble =
    std::enable_if_t<(std::opkiln_is_number<T> && ...) && (std::is_same_v<T, long double> || ...),
                     std::opkiln_no_result>;
}  // namespace opkiln

// A call of a C function with constants is folded, and correctly rounded. nvcc runs the overloads
// that C++ adds, for float and for integers, on the GPU. NVRTC would fold those too, but not where
// an argument has passed through a function.
namespace opkiln {
template <class T>
T unfolded(T value) {
  return value;
}
// split/folding.c writes `exp((Unfold(), x))`. Anything but a float gets the built-in comma.
struct Unfold {};
template <class T, std::enable_if_t<std::is_same_v<T, float>, int> = 0>
T operator,(Unfold, T value) {
  return value;
}
}  // namespace opkiln

// NVRTC also has C++98's pow(float, int), which rounds differently and wins over any template.
// Only another name gets away from it. These two are glibc's, which NVRTC folds for doubles alone.
extern "C" inline double __pow_finite(double x, double y) { return pow(x, y); }
extern "C" inline double __atan2_finite(double y, double x) { return atan2(y, x); }
inline float __pow_finite(float x, float y) { return powf(opkiln::unfolded(x), y); }
inline float __atan2_finite(float y, float x) { return atan2f(opkiln::unfolded(y), x); }
#define pow __pow_finite
#define atan2 __atan2_finite

#define OPKILN_EXPORT(name) \
  namespace std {           \
  using ::name;             \
  using ::name##f;          \
  }
#define OPKILN_UNARY(name)                           \
  template <class T, opkiln::IfIntegers<int, T> = 0> \
  auto name(T x) {                                   \
    return name(opkiln::unfolded(double(x)));        \
  }                                                  \
  template <class T>                                 \
  opkiln::IfLongDouble<T> name(T);                   \
  OPKILN_EXPORT(name)
#define OPKILN_BINARY(name)                        \
  template <class A, class B>                      \
  opkiln::IfNumbers<double, A, B> name(A x, B y) { \
    return name(double(x), double(y));             \
  }                                                \
  template <class A, class B>                      \
  opkiln::IfLongDouble<A, B> name(A, B);           \
  OPKILN_EXPORT(name)
// NVRTC's own tests give an int, and the standard's a bool. They too need another name.
#define OPKILN_TEST(name)                                       \
  inline bool opkiln__##name(float x) { return name(x) != 0; }  \
  inline bool opkiln__##name(double x) { return name(x) != 0; } \
  template <class T>                                            \
  opkiln::IfIntegers<bool, T> opkiln__##name(T x) {             \
    return name(double(x)) != 0;                                \
  }                                                             \
  namespace std {                                               \
  using ::opkiln__##name;                                       \
  }

OPKILN_UNARY(acos)
OPKILN_UNARY(acosh)
OPKILN_UNARY(asin)
OPKILN_UNARY(asinh)
OPKILN_UNARY(atan)
OPKILN_UNARY(atanh)
OPKILN_UNARY(cbrt)
OPKILN_UNARY(ceil)
OPKILN_UNARY(cos)
OPKILN_UNARY(cosh)
OPKILN_UNARY(erf)
OPKILN_UNARY(erfc)
OPKILN_UNARY(exp)
OPKILN_UNARY(exp2)
OPKILN_UNARY(expm1)
OPKILN_UNARY(fabs)
OPKILN_UNARY(floor)
OPKILN_UNARY(ilogb)
OPKILN_UNARY(lgamma)
OPKILN_UNARY(llrint)
OPKILN_UNARY(llround)
OPKILN_UNARY(log)
OPKILN_UNARY(log10)
OPKILN_UNARY(log1p)
OPKILN_UNARY(log2)
OPKILN_UNARY(logb)
OPKILN_UNARY(lrint)
OPKILN_UNARY(lround)
OPKILN_UNARY(nearbyint)
OPKILN_UNARY(rint)
OPKILN_UNARY(round)
OPKILN_UNARY(sin)
OPKILN_UNARY(sinh)
OPKILN_UNARY(sqrt)
OPKILN_UNARY(tan)
OPKILN_UNARY(tanh)
OPKILN_UNARY(tgamma)
OPKILN_UNARY(trunc)

OPKILN_BINARY(copysign)
OPKILN_BINARY(fdim)
OPKILN_BINARY(fmax)
OPKILN_BINARY(fmin)
OPKILN_BINARY(fmod)
OPKILN_BINARY(hypot)
OPKILN_BINARY(nextafter)
OPKILN_BINARY(remainder)

OPKILN_TEST(isfinite)
OPKILN_TEST(isinf)
OPKILN_TEST(isnan)
OPKILN_TEST(signbit)
#define isfinite opkiln__isfinite
#define isinf opkiln__isinf
#define isnan opkiln__isnan
#define signbit opkiln__signbit

template <class A, class B>
opkiln::IfNumbers<double, A, B> pow(A x, B y) {
  return pow(double(x), double(y));
}
template <class A, class B>
opkiln::IfNumbers<double, A, B> atan2(A y, B x) {
  return atan2(double(y), double(x));
}
template <class A, class B>
opkiln::IfLongDouble<A, B> atan2(A, B);
template <class A, class B>
opkiln::IfLongDouble<A, B> pow(A, B);
template <class A, class B, class C>
opkiln::IfLongDouble<A, B, C> fma(A, B, C);
template <class A, class B>
opkiln::IfLongDouble<A, B> remquo(A, B, int *);
template <class A, class B, class C>
opkiln::IfNumbers<double, A, B, C> fma(A x, B y, C z) {
  return fma(double(x), double(y), double(z));
}
template <class T>
opkiln::IfIntegers<double, T> scalbn(T x, int exponent) {
  return scalbn(double(x), exponent);
}
template <class T>
opkiln::IfIntegers<double, T> frexp(T x, int *exponent) {
  return frexp(double(x), exponent);
}
// These have no stand-in either.
template <class A, class B>
opkiln::IfLongDouble<A, B> nexttoward(A, B);
template <class A, class B, class C>
opkiln::IfNumbers<std::opkiln_no_result, A, B, C> hypot(A, B, C);
template <class A, class B>
opkiln::IfNumbers<double, A, B> remquo(A x, B y, int *quotient) {
  return remquo(double(x), double(y), quotient);
}
template <class T>
opkiln::IfIntegers<double, T> ldexp(T x, int exponent) {
  return ldexp(double(x), exponent);
}

OPKILN_EXPORT(fma)
OPKILN_EXPORT(hypot)
OPKILN_EXPORT(frexp)
OPKILN_EXPORT(ldexp)
OPKILN_EXPORT(modf)
OPKILN_EXPORT(remquo)
OPKILN_EXPORT(scalbln)
OPKILN_EXPORT(scalbn)

namespace std {
using ::abs;
using ::atan2;
using ::atan2f;
using ::labs;
using ::llabs;
using ::nan;
using ::nanf;
using ::pow;
using ::powf;
}  // namespace std

#undef OPKILN_EXPORT
#undef OPKILN_UNARY
#undef OPKILN_BINARY
#undef OPKILN_TEST
