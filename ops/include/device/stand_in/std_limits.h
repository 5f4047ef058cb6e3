// <limits>.
#pragma once

#include "gnu.h"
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
// The second parameter keeps every specialisation a template. The constants of a class that is not
// one would be in each image, used or not.
template <class T, class Lazy = void>
class opkiln_limits {
  static constexpr bool integer = opkiln_is_integer<T> || opkiln_is_wide<T>;

 public:
  static constexpr bool is_specialized = integer, is_integer = integer, is_exact = integer,
                        is_bounded = integer;
  static constexpr bool is_signed = integer && conditional_t<integer, T, int>(-1) < 1,
                        is_modulo = integer && !is_signed && !is_same_v<T, bool>;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false,
                        is_iec559 = false;
  static constexpr bool has_denorm_loss = false, traps = integer, tinyness_before = false;
  static constexpr float_denorm_style has_denorm = denorm_absent;
  static constexpr float_round_style round_style = round_toward_zero;
  static constexpr int digits = is_same_v<T, bool> ? 1 : integer ? 8 * sizeof(T) - is_signed : 0;
  static constexpr int digits10 = digits * 30103 / 100000, max_digits10 = 0,
                       radix = integer ? 2 : 0;
  static constexpr int min_exponent = 0, max_exponent = 0, min_exponent10 = 0, max_exponent10 = 0;

  static constexpr T max() noexcept {
    if constexpr (integer)
      return T((T(1) << (digits - 1)) - 1 + (T(1) << (digits - 1)));
    else
      return T();
  }
  static constexpr T min() noexcept {
    if constexpr (is_signed)
      return T(-max() - 1);
    else
      return T();
  }
  static constexpr T lowest() noexcept { return min(); }
  static constexpr T epsilon() noexcept { return T(); }
  static constexpr T round_error() noexcept { return T(); }
  static constexpr T infinity() noexcept { return T(); }
  static constexpr T quiet_NaN() noexcept { return T(); }
  static constexpr T signaling_NaN() noexcept { return T(); }
  static constexpr T denorm_min() noexcept { return T(); }
};

template <class T>
class numeric_limits : public opkiln_limits<T> {};
template <class T>
class numeric_limits<const T> : public numeric_limits<T> {};
template <class T>
class numeric_limits<volatile T> : public numeric_limits<T> {};
template <class T>
class numeric_limits<const volatile T> : public numeric_limits<T> {};

// What follows from the widths of a binary floating-point format.
template <int Digits, int MaxExponent, class Lazy>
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

// A member that traits can see, and that no code can call.
#define OPKILN_UNKNOWN(T, name) \
  static constexpr T name() noexcept { return opkiln_absent_t<Lazy>(); }
#define OPKILN_LIMITS(T, Digits, MaxExponent, least, most, step, tiniest)                \
  template <class Lazy>                                                                  \
  class opkiln_limits<T, Lazy> : public opkiln_float_format<Digits, MaxExponent, Lazy> { \
   public:                                                                               \
    static constexpr T min() noexcept { return least; }                                  \
    static constexpr T max() noexcept { return most; }                                   \
    static constexpr T lowest() noexcept { return -most; }                               \
    static constexpr T epsilon() noexcept { return step; }                               \
    static constexpr T round_error() noexcept { return 0.5; }                            \
    static constexpr T denorm_min() noexcept { return tiniest; }                         \
    static constexpr T infinity() noexcept { return opkiln::infinity; }                  \
    static constexpr T quiet_NaN() noexcept { return opkiln::not_a_number; }             \
    OPKILN_UNKNOWN(T, signaling_NaN)                                                     \
  };
OPKILN_LIMITS(float, 24, 128, 0x1p-126F, 0x1.fffffep127F, 0x1p-23F, 0x1p-149F)
OPKILN_LIMITS(double, 53, 1024, 0x1p-1022, 0x1.fffffffffffffp1023, 0x1p-52, 0x1p-1074)
#undef OPKILN_LIMITS

// A GPU cannot hold its values.
template <class Lazy>
class opkiln_limits<long double, Lazy> : public opkiln_float_format<64, 16384, Lazy> {
 public:
  OPKILN_UNKNOWN(long double, min)
  OPKILN_UNKNOWN(long double, max)
  OPKILN_UNKNOWN(long double, lowest)
  OPKILN_UNKNOWN(long double, epsilon)
  OPKILN_UNKNOWN(long double, round_error)
  OPKILN_UNKNOWN(long double, denorm_min)
  OPKILN_UNKNOWN(long double, infinity)
  OPKILN_UNKNOWN(long double, quiet_NaN)
  OPKILN_UNKNOWN(long double, signaling_NaN)
};
#undef OPKILN_UNKNOWN

}  // namespace std
