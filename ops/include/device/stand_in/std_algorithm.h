// The parts of <algorithm> that nvcc lets a kernel call. Ties and NaNs go to the first argument.
// Each makes the comparisons that libstdc++ makes, in the same order.
#pragma once

#include "std_utility.h"

namespace std {

template <class T>
constexpr const T &min(const T &a, const T &b) {
  return b < a ? b : a;
}
template <class T>
constexpr const T &max(const T &a, const T &b) {
  return a < b ? b : a;
}
template <class T, class Less>
constexpr const T &min(const T &a, const T &b, Less less) {
  return less(b, a) ? b : a;
}
template <class T, class Less>
constexpr const T &max(const T &a, const T &b, Less less) {
  return less(a, b) ? b : a;
}

#define OPKILN_EXTREME(name, is_better)                                                       \
  template <class Iterator>                                                                   \
  constexpr Iterator name(Iterator first, Iterator last) {                                    \
    static_assert(is_pointer_v<Iterator>, "libstdc++ copies other iterators in its own way"); \
    Iterator best = first;                                                                    \
    if (first == last) return best;                                                           \
    for (++first; first != last; ++first)                                                     \
      if (is_better) best = first;                                                            \
    return best;                                                                              \
  }
OPKILN_EXTREME(min_element, *first < *best)
OPKILN_EXTREME(max_element, *best < *first)
#undef OPKILN_EXTREME

template <class T>
constexpr T min(initializer_list<T> values) {
  return *std::min_element(values.begin(), values.end());
}
template <class T>
constexpr T max(initializer_list<T> values) {
  return *std::max_element(values.begin(), values.end());
}

template <class T>
constexpr pair<const T &, const T &> minmax(const T &a, const T &b) {
  if (b < a) return {b, a};
  return {a, b};
}

template <class T>
constexpr const T &clamp(const T &value, const T &low, const T &high) {
  static_assert(is_scalar_v<T>, "how often libstdc++ compares depends on its release");
  return std::min(std::max(value, low), high);
}

}  // namespace std
