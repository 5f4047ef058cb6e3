// <limits>.
#pragma once

#include "std_type_traits.h"

namespace std {

enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };
enum float_round_style {
  round_indeterminate = -1,
  round_toward_zero,
  round_to_nearest,
  round_toward_infinity,
  round_toward_neg_infinity
};

// The limits of an integer; for a type that is not a number, everything is zero.
template <class T>
class numeric_limits {
  static constexpr bool integer = is_integral_v<T>;

 public:
  static constexpr bool is_specialized = integer, is_integer = integer, is_exact = integer,
                        is_bounded = integer;
  static constexpr bool is_signed = is_signed_v<T>,
                        is_modulo = is_unsigned_v<T> && !is_same_v<T, bool>;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false,
                        is_iec559 = false;
  static constexpr int digits = is_same_v<T, bool> ? 1 : integer ? 8 * sizeof(T) - is_signed : 0;
  static constexpr int digits10 = digits * 30103 / 100000, max_digits10 = 0,
                       radix = integer ? 2 : 0;
  static constexpr int min_exponent = 0, max_exponent = 0, min_exponent10 = 0, max_exponent10 = 0;

  static constexpr T max() {
    if constexpr (integer)
      return T(~0ULL >> (64 - digits));
    else
      return T();
  }
  static constexpr T min() {
    if constexpr (is_signed)
      return T(-max() - 1);
    else
      return T();
  }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return T(); }
  static constexpr T round_error() { return T(); }
  static constexpr T infinity() { return T(); }
  static constexpr T quiet_NaN() { return T(); }
  static constexpr T signaling_NaN() { return T(); }
  static constexpr T denorm_min() { return T(); }
};

template <class T>
class numeric_limits<const T> : public numeric_limits<T> {};
template <class T>
class numeric_limits<volatile T> : public numeric_limits<T> {};
template <class T>
class numeric_limits<const volatile T> : public numeric_limits<T> {};

// What follows from the widths of a binary floating-point format.
template <int Digits, int MaxExponent>
struct opkiln_float_format {
  static constexpr bool is_specialized = true, is_signed = true, is_bounded = true,
                        is_iec559 = true;
  static constexpr bool is_integer = false, is_exact = false, is_modulo = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true;
  static constexpr bool has_denorm_loss = false, traps = false, tinyness_before = false;
  static constexpr float_denorm_style has_denorm = denorm_present;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr int radix = 2, digits = Digits;
  static constexpr int digits10 = (Digits - 1) * 30103 / 100000,
                       max_digits10 = 2 + Digits * 30103 / 100000;
  static constexpr int min_exponent = 3 - MaxExponent, max_exponent = MaxExponent;
  static constexpr int min_exponent10 = (2 - MaxExponent) * 30103 / 100000,
                       max_exponent10 = MaxExponent * 30103 / 100000;
};

#define OPKILN_LIMITS(T, PREFIX)                                                              \
  template <>                                                                                 \
  class numeric_limits<T> : public opkiln_float_format<PREFIX##_MANT_DIG, PREFIX##_MAX_EXP> { \
   public:                                                                                    \
    static constexpr T min() { return PREFIX##_MIN; }                                         \
    static constexpr T max() { return PREFIX##_MAX; }                                         \
    static constexpr T lowest() { return -PREFIX##_MAX; }                                     \
    static constexpr T epsilon() { return PREFIX##_EPSILON; }                                 \
    static constexpr T round_error() { return 0.5; }                                          \
    static constexpr T denorm_min() { return PREFIX##_TRUE_MIN; }                             \
    static constexpr T infinity() { return INFINITY; }                                        \
    static constexpr T quiet_NaN() { return NAN; }                                            \
  };
OPKILN_LIMITS(float, FLT)
OPKILN_LIMITS(double, DBL)
#undef OPKILN_LIMITS

// A GPU cannot hold its values.
template <>
class numeric_limits<long double> : public opkiln_float_format<64, 16384> {};

}  // namespace std
