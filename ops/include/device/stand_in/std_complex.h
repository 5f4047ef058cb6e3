// <complex>, with the host's layout: two numbers, aligned as one.
#pragma once

#include "std_cmath.h"

namespace std {

template <class T>
class complex {
  static_assert(opkiln_is_float<T>, "libstdc++ has other members for other types");

 public:
  using value_type = T;

  constexpr complex(T re = T(), T im = T()) : re_(re), im_(im) {}
  template <class U, enable_if_t<sizeof(U) <= sizeof(T), int> = 0>
  constexpr complex(const complex<U> &z) : re_(z.real()), im_(z.imag()) {}
  template <class U, enable_if_t<(sizeof(U) > sizeof(T)), int> = 0>
  explicit constexpr complex(const complex<U> &z) : re_(z.real()), im_(z.imag()) {}

  constexpr T real() const { return re_; }
  constexpr T imag() const { return im_; }
  constexpr void real(T value) { re_ = value; }
  constexpr void imag(T value) { im_ = value; }

  constexpr complex &operator=(T x) { return *this = complex(x); }
  template <class U>
  constexpr complex &operator=(const complex<U> &z) {
    return *this = complex(z);
  }

#define OPKILN_UPDATE(op)                                               \
  constexpr complex &operator op##=(T x) { return *this = *this op x; } \
  template <class U>                                                    \
  constexpr complex &operator op##=(const complex<U> &z) {              \
    return *this = *this op complex(z);                                 \
  }
  OPKILN_UPDATE(+)
  OPKILN_UPDATE(-)
  OPKILN_UPDATE(*)
  OPKILN_UPDATE(/)
#undef OPKILN_UPDATE

 private:
  T re_, im_;
};

#define OPKILN_Z const complex<T> &

template <class T>
constexpr T real(OPKILN_Z z) {
  return z.real();
}
template <class T>
constexpr T imag(OPKILN_Z z) {
  return z.imag();
}
template <class T>
constexpr T norm(OPKILN_Z z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T>
constexpr complex<T> conj(OPKILN_Z z) {
  return {z.real(), -z.imag()};
}
template <class T>
constexpr enable_if_t<opkiln_is_float<T>, T> real(T x) {
  return x;
}
template <class T>
constexpr enable_if_t<opkiln_is_float<T>, T> imag(T) {
  return 0;
}
template <class T>
constexpr enable_if_t<opkiln_is_float<T>, T> norm(T x) {
  return x * x;
}
template <class T>
T abs(OPKILN_Z z) {
  return hypot(z.real(), z.imag());
}
template <class T>
T arg(OPKILN_Z z) {
  return atan2(z.imag(), z.real());
}
template <class T>
complex<T> polar(const T &radius, const T &angle = T()) {
  return {radius * cos(angle), radius * sin(angle)};
}

template <class T>
constexpr complex<T> operator+(OPKILN_Z z) {
  return z;
}
template <class T>
constexpr complex<T> operator-(OPKILN_Z z) {
  return {-z.real(), -z.imag()};
}
template <class T>
constexpr complex<T> operator+(OPKILN_Z a, OPKILN_Z b) {
  return {a.real() + b.real(), a.imag() + b.imag()};
}
template <class T>
constexpr complex<T> operator+(OPKILN_Z a, const T &b) {
  return {a.real() + b, a.imag()};
}
template <class T>
constexpr complex<T> operator+(const T &a, OPKILN_Z b) {
  return b + a;
}
template <class T>
constexpr complex<T> operator-(OPKILN_Z a, OPKILN_Z b) {
  return {a.real() - b.real(), a.imag() - b.imag()};
}
template <class T>
constexpr complex<T> operator-(OPKILN_Z a, const T &b) {
  return {a.real() - b, a.imag()};
}
template <class T>
constexpr complex<T> operator-(const T &a, OPKILN_Z b) {
  return {a - b.real(), -b.imag()};
}
template <class T>
constexpr complex<T> operator*(OPKILN_Z a, OPKILN_Z b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.imag() * b.real() + a.real() * b.imag()};
}
template <class T>
constexpr complex<T> operator*(OPKILN_Z a, const T &b) {
  return {a.real() * b, a.imag() * b};
}
template <class T>
constexpr complex<T> operator*(const T &a, OPKILN_Z b) {
  return b * a;
}
template <class T>
constexpr complex<T> operator/(OPKILN_Z a, const T &b) {
  return {a.real() / b, a.imag() / b};
}
// Smith's method: the divisor is scaled by its larger part, so that its norm cannot overflow.
template <class T>
complex<T> operator/(OPKILN_Z a, OPKILN_Z b) {
  const bool wide = fabs(b.imag()) <= fabs(b.real());
  const T re = wide ? T(1) : b.real() / b.imag(), im = wide ? b.imag() / b.real() : T(1);
  return complex<T>(a.real() * re + a.imag() * im, a.imag() * re - a.real() * im) /
         (b.real() * re + b.imag() * im);
}
template <class T>
complex<T> operator/(const T &a, OPKILN_Z b) {
  return complex<T>(a) / b;
}

template <class T>
constexpr bool operator==(OPKILN_Z a, OPKILN_Z b) {
  return a.real() == b.real() && a.imag() == b.imag();
}
template <class T>
constexpr bool operator==(OPKILN_Z a, const T &b) {
  return a == complex<T>(b);
}
template <class T>
constexpr bool operator==(const T &a, OPKILN_Z b) {
  return b == a;
}
template <class T>
constexpr bool operator!=(OPKILN_Z a, OPKILN_Z b) {
  return !(a == b);
}
template <class T>
constexpr bool operator!=(OPKILN_Z a, const T &b) {
  return !(a == b);
}
template <class T>
constexpr bool operator!=(const T &a, OPKILN_Z b) {
  return !(a == b);
}

template <class T>
complex<T> exp(OPKILN_Z z) {
  if (z.imag() == T()) return {exp(z.real()), z.imag()};
  return polar(exp(z.real()), z.imag());
}
template <class T>
complex<T> log(OPKILN_Z z) {
  return {log(abs(z)), arg(z)};
}
template <class T>
complex<T> log10(OPKILN_Z z) {
  return log(z) / log(T(10));
}
template <class T>
complex<T> sqrt(OPKILN_Z z) {
  if (z == T()) return {T(), z.imag()};
  const T large = sqrt(abs(z) / 2 + fabs(z.real()) / 2), small = fabs(z.imag()) / (2 * large);
  if (z.real() >= T()) return {large, copysign(small, z.imag())};
  return {small, copysign(large, z.imag())};
}
template <class T>
complex<T> pow(OPKILN_Z a, OPKILN_Z b) {
  return a == T() ? complex<T>(b == T()) : exp(b * log(a));
}
template <class T>
complex<T> pow(OPKILN_Z a, const T &b) {
  return pow(a, complex<T>(b));
}
template <class T>
complex<T> pow(const T &a, OPKILN_Z b) {
  return pow(complex<T>(a), b);
}
template <class T>
complex<T> pow(OPKILN_Z z, int n) {
  complex<T> result(1), square = z;
  for (unsigned left = n < 0 ? 0U - n : n; left; left >>= 1, square *= square)
    if (left & 1) result *= square;
  return n < 0 ? T(1) / result : result;
}
// Without this, a double exponent of a complex<float> would be cut to an int.
template <class T, class U,
          enable_if_t<!is_same_v<T, U> && opkiln_is_number<U> && !is_same_v<U, int>, int> = 0>
complex<double> pow(OPKILN_Z a, const U &b) {
  return pow(complex<double>(a), double(b));
}

template <class T>
complex<T> sinh(OPKILN_Z z) {
  return {sinh(z.real()) * cos(z.imag()), cosh(z.real()) * sin(z.imag())};
}
template <class T>
complex<T> cosh(OPKILN_Z z) {
  return {cosh(z.real()) * cos(z.imag()), sinh(z.real()) * sin(z.imag())};
}
// By the addition formula, which stays finite where sinh and cosh do not.
template <class T>
complex<T> tanh(OPKILN_Z z) {
  const T re = tanh(z.real()), im = tan(z.imag());
  return complex<T>(re, im) / complex<T>(1, re * im);
}
template <class T>
complex<T> sin(OPKILN_Z z) {
  return {sin(z.real()) * cosh(z.imag()), cos(z.real()) * sinh(z.imag())};
}
template <class T>
complex<T> cos(OPKILN_Z z) {
  return cosh(complex<T>(-z.imag(), z.real()));
}
template <class T>
complex<T> tan(OPKILN_Z z) {
  const complex<T> turned = tanh(complex<T>(-z.imag(), z.real()));
  return {turned.imag(), -turned.real()};
}

// The rest of <complex>, which traits may ask for.
#define OPKILN_UNKNOWN(name) \
  template <class T>         \
  opkiln_absent_t<T> name(OPKILN_Z);
OPKILN_UNKNOWN(acos)
OPKILN_UNKNOWN(acosh)
OPKILN_UNKNOWN(asin)
OPKILN_UNKNOWN(asinh)
OPKILN_UNKNOWN(atan)
OPKILN_UNKNOWN(atanh)
OPKILN_UNKNOWN(fabs)
OPKILN_UNKNOWN(proj)
#undef OPKILN_UNKNOWN
#define OPKILN_UNKNOWN(name, kind)                              \
  template <class T, enable_if_t<opkiln_is_##kind<T>, int> = 0> \
  opkiln_absent_t<T> name(T);
OPKILN_UNKNOWN(real, integer)
OPKILN_UNKNOWN(imag, integer)
OPKILN_UNKNOWN(norm, integer)
OPKILN_UNKNOWN(arg, number)
OPKILN_UNKNOWN(conj, number)
OPKILN_UNKNOWN(proj, number)
#undef OPKILN_UNKNOWN
template <class T, class U, enable_if_t<!is_same_v<T, U>, int> = 0>
opkiln_absent_t<T> pow(OPKILN_Z, const complex<U> &);
template <class T, class U, enable_if_t<!is_same_v<T, U> && opkiln_is_number<U>, int> = 0>
opkiln_absent_t<T> pow(const U &, OPKILN_Z);

#undef OPKILN_Z

}  // namespace std
