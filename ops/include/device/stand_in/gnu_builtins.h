// The GNU built-in functions that nvcc accepts in device code or in a constant expression.
#pragma once

namespace opkiln {

template <class T>
constexpr int count_ones(T bits) {
  if (!__builtin_is_constant_evaluated()) return sizeof(T) == 4 ? __popc(bits) : __popcll(bits);
  int count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

template <class T>
constexpr int count_leading_zeros(T bits) {
  if (!__builtin_is_constant_evaluated()) return sizeof(T) == 4 ? __clz(bits) : __clzll(bits);
  int count = 8 * sizeof(T);
  for (; bits; bits >>= 1) count--;
  return count;
}

template <class T>
constexpr int count_trailing_zeros(T bits) {
  return count_ones<T>(~bits & (bits - 1));
}

template <class T>
constexpr int find_first_one(T bits) {
  return bits ? count_trailing_zeros(bits) + 1 : 0;
}

}  // namespace opkiln

#define __builtin_popcount(...) ::opkiln::count_ones<unsigned>(__VA_ARGS__)
#define __builtin_popcountl(...) ::opkiln::count_ones<unsigned long>(__VA_ARGS__)
#define __builtin_popcountll(...) ::opkiln::count_ones<unsigned long long>(__VA_ARGS__)
#define __builtin_clz(...) ::opkiln::count_leading_zeros<unsigned>(__VA_ARGS__)
#define __builtin_clzl(...) ::opkiln::count_leading_zeros<unsigned long>(__VA_ARGS__)
#define __builtin_clzll(...) ::opkiln::count_leading_zeros<unsigned long long>(__VA_ARGS__)
#define __builtin_ctz(...) ::opkiln::count_trailing_zeros<unsigned>(__VA_ARGS__)
#define __builtin_ctzl(...) ::opkiln::count_trailing_zeros<unsigned long>(__VA_ARGS__)
#define __builtin_ctzll(...) ::opkiln::count_trailing_zeros<unsigned long long>(__VA_ARGS__)
#define __builtin_ffs(...) ::opkiln::find_first_one<unsigned>(__VA_ARGS__)
#define __builtin_ffsl(...) ::opkiln::find_first_one<unsigned long>(__VA_ARGS__)
#define __builtin_ffsll(...) ::opkiln::find_first_one<unsigned long long>(__VA_ARGS__)

#define __builtin_memcpy(...) ::memcpy(__VA_ARGS__)
#define __builtin_memset(...) ::memset(__VA_ARGS__)
#define __builtin_trap(...) ::__trap(__VA_ARGS__)
