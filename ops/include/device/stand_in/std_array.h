// <array>, with the parts of <iterator> that go with it.
#pragma once

#include "std_utility.h"

namespace std {

template <class T, size_t N>
struct array {
  using value_type = T;
  using size_type = size_t;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;

  // An array of nothing takes one byte.
  struct Nothing {
    constexpr operator T *() const { return nullptr; }
  };
  conditional_t<N == 0, Nothing, T[N ? N : 1]> elements;

  constexpr T *data() { return elements; }
  constexpr const T *data() const { return elements; }
  constexpr T &operator[](size_t i) { return data()[i]; }
  constexpr const T &operator[](size_t i) const { return data()[i]; }
  constexpr T &at(size_t i) {
    if (i >= N) __trap();
    return data()[i];
  }
  constexpr const T &at(size_t i) const {
    if (i >= N) __trap();
    return data()[i];
  }
  constexpr T &front() { return data()[0]; }
  constexpr const T &front() const { return data()[0]; }
  constexpr T &back() { return data()[N - 1]; }
  constexpr const T &back() const { return data()[N - 1]; }
  constexpr T *begin() { return data(); }
  constexpr const T *begin() const { return data(); }
  constexpr T *end() { return data() + N; }
  constexpr const T *end() const { return data() + N; }
  constexpr size_t size() const { return N; }
  constexpr bool empty() const { return N == 0; }
  constexpr void fill(const T &value) {
    for (T &element : *this) element = value;
  }

  friend constexpr bool operator==(const array &a, const array &b) {
    for (size_t i = 0; i != N; i++)
      if (!(a[i] == b[i])) return false;
    return true;
  }
  friend constexpr bool operator!=(const array &a, const array &b) { return !(a == b); }
};

// Variadic, because libcu++ declares them so under NVRTC.
template <class... T>
struct tuple_size;
template <size_t I, class... T>
struct tuple_element;
template <size_t I, class T>
using tuple_element_t = typename tuple_element<I, T>::type;
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <size_t I, class T>
struct tuple_element<I, const T> {
  using type = const tuple_element_t<I, T>;
};

template <class T, size_t N>
struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N>
struct tuple_element<I, array<T, N>> {
  using type = T;
};
template <size_t I, class T, size_t N>
constexpr T &get(array<T, N> &values) {
  return values[I];
}
template <size_t I, class T, size_t N>
constexpr const T &get(const array<T, N> &values) {
  return values[I];
}
template <size_t I, class T, size_t N>
constexpr T &&get(array<T, N> &&values) {
  return static_cast<T &&>(values[I]);
}

template <class T, size_t N>
constexpr T *begin(T (&values)[N]) {
  return values;
}
template <class T, size_t N>
constexpr T *end(T (&values)[N]) {
  return values + N;
}
template <class C>
constexpr auto begin(C &values) -> decltype(values.begin()) {
  return values.begin();
}
template <class C>
constexpr auto end(C &values) -> decltype(values.end()) {
  return values.end();
}

template <class T, size_t N>
constexpr size_t size(const T (&)[N]) {
  return N;
}
template <class C>
constexpr auto size(const C &values) -> decltype(values.size()) {
  return values.size();
}

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class Iterator>
struct iterator_traits {
  using value_type = typename Iterator::value_type;
  using difference_type = typename Iterator::difference_type;
  using pointer = typename Iterator::pointer;
  using reference = typename Iterator::reference;
  using iterator_category = typename Iterator::iterator_category;
};
template <class T>
struct iterator_traits<T *> {
  using value_type = remove_cv_t<T>;
  using difference_type = ptrdiff_t;
  using pointer = T *;
  using reference = T &;
  using iterator_category = random_access_iterator_tag;
};

}  // namespace std
