// The parts of <algorithm> that nvcc lets a kernel call. Ties and NaNs go to the first argument.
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

template <class T>
constexpr T *min_element(T *first, T *last) {
  T *best = first;
  for (; first != last; ++first)
    if (*first < *best) best = first;
  return best;
}
template <class T>
constexpr T *max_element(T *first, T *last) {
  T *best = first;
  for (; first != last; ++first)
    if (*best < *first) best = first;
  return best;
}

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
  return value < low ? low : high < value ? high : value;
}

}  // namespace std
