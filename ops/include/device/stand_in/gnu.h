// The GNU spellings that the macros of glibc and libstdc++ expand to, and that NVRTC lacks.
#pragma once

#define __asm__ asm
#define __const const
#define __extension__
#define __null 0L
#define __signed__ signed
#define __volatile__ volatile

namespace opkiln {
// NVRTC has no built-in for infinity and NaN, but folds the divisions in a constant expression.
#pragma nv_diag_suppress 39
constexpr float infinity = 1.0F / 0.0F;
constexpr float not_a_number = -(0.0F / 0.0F);  // the quotient has its sign bit set
#pragma nv_diag_default 39

// Takes only the empty string, since any other asks for a payload.
template <class T>
constexpr T plain_nan(const char (&)[1]) {
  return not_a_number;
}
}  // namespace opkiln

#define __builtin_inff() (+::opkiln::infinity)
#define __builtin_inf() (static_cast<double>(::opkiln::infinity))
#define __builtin_infl() (static_cast<long double>(::opkiln::infinity))
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_huge_vall() __builtin_infl()
#define __builtin_nanf(payload) (::opkiln::plain_nan<float>(payload))
#define __builtin_nan(payload) (::opkiln::plain_nan<double>(payload))

#define __builtin_offsetof(Type, member) ((size_t)__INTADDR__(&((Type *)0)->member))

// What glibc's assert calls.
inline void __assert_fail(const char *condition, const char *file, unsigned line,
                          const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}
