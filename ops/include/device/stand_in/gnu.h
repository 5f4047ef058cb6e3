// The GNU spellings that the macros of glibc and libstdc++ expand to, and that NVRTC lacks.
#pragma once

#define __alignof __alignof__
#define __asm asm
#define __asm__ asm
#define __inline inline
#define __signed signed
#define __volatile volatile
#define __const const
#define __extension__
#define __null 0L
#define register
#define __signed__ signed
#define __volatile__ volatile

// nvcc lets any integer be a bool, as in `enable_if_t<Flags & 4>`. NVRTC would pass over that
// overload in silence. Before 11.5 the pragma had no prefix.
#pragma nv_diag_suppress constant_narrowing_conversion
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1105
#pragma diag_suppress constant_narrowing_conversion
#endif

// libcu++ knows __int128 as an integer only with this.
#if defined(__CUDACC_RTC_INT128__) && !defined(__SIZEOF_INT128__)
#define __SIZEOF_INT128__ 16
#endif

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

// The member is the last argument, and those before it are one type with up to five commas.
#define OPKILN_OFFSET_OF(member, ...) ((size_t)__INTADDR__(&((__VA_ARGS__ *)0)->member))
#define OPKILN_OFFSET_1(a, member) OPKILN_OFFSET_OF(member, a)
#define OPKILN_OFFSET_2(a, b, member) OPKILN_OFFSET_OF(member, a, b)
#define OPKILN_OFFSET_3(a, b, c, member) OPKILN_OFFSET_OF(member, a, b, c)
#define OPKILN_OFFSET_4(a, b, c, d, member) OPKILN_OFFSET_OF(member, a, b, c, d)
#define OPKILN_OFFSET_5(a, b, c, d, e, member) OPKILN_OFFSET_OF(member, a, b, c, d, e)
#define OPKILN_OFFSET_6(a, b, c, d, e, f, member) OPKILN_OFFSET_OF(member, a, b, c, d, e, f)
#define OPKILN_OFFSET_FORM(a, b, c, d, e, f, g, count, ...) OPKILN_OFFSET_##count
#define __builtin_offsetof(...) OPKILN_OFFSET_FORM(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)

// What glibc's assert calls.
inline void __assert_fail(const char *condition, const char *file, unsigned line,
                          const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}
