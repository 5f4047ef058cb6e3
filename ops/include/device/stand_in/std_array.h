// <array>, with the parts of <iterator> that go with it.
#pragma once

#include "std_utility.h"

namespace std {

template <class Iterator>
class reverse_iterator : opkiln_absent<Iterator> {};

template <class T, size_t N>
struct array {
  using value_type = T;
  using size_type = size_t;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;
  using pointer = T *;
  using const_pointer = const T *;
  using difference_type = ptrdiff_t;
  using reverse_iterator = std::reverse_iterator<T *>;
  using const_reverse_iterator = std::reverse_iterator<const T *>;

  // An array of nothing takes one byte.
  struct opkiln_nothing {
    constexpr operator T *() const { return nullptr; }
  };
  conditional_t<N == 0, opkiln_nothing, T[N ? N : 1]> opkiln_items;

  constexpr T *data() noexcept { return opkiln_items; }
  constexpr const T *data() const noexcept { return opkiln_items; }
  constexpr T &operator[](size_t i) noexcept { return data()[i]; }
  constexpr const T &operator[](size_t i) const noexcept { return data()[i]; }
  constexpr T &at(size_t i) {
    if (i >= N) __trap();
    return data()[i];
  }
  constexpr const T &at(size_t i) const {
    if (i >= N) __trap();
    return data()[i];
  }
  constexpr T &front() noexcept { return data()[0]; }
  constexpr const T &front() const noexcept { return data()[0]; }
  constexpr T &back() noexcept { return data()[N - 1]; }
  constexpr const T &back() const noexcept { return data()[N - 1]; }
  constexpr T *begin() noexcept { return data(); }
  constexpr const T *begin() const noexcept { return data(); }
  constexpr T *end() noexcept { return data() + N; }
  constexpr const T *end() const noexcept { return data() + N; }
  constexpr size_t size() const noexcept { return N; }
  constexpr bool empty() const noexcept { return N == 0; }
  constexpr void fill(const T &value) {
    for (T &element : *this) element = value;
  }
  constexpr const T *cbegin() const noexcept { return data(); }
  constexpr const T *cend() const noexcept { return data() + N; }
  constexpr size_t max_size() const noexcept { return N; }
  constexpr void swap(array &other) noexcept(
      conditional_t<N == 0, true_type, opkiln_swaps_quietly<T>>::value) {
    for (size_t i = 0; i != N; i++) std::opkiln_swap(data()[i], other[i]);
  }
  reverse_iterator rbegin() noexcept;
  reverse_iterator rend() noexcept;
  const_reverse_iterator rbegin() const noexcept;
  const_reverse_iterator rend() const noexcept;
  const_reverse_iterator crbegin() const noexcept;
  const_reverse_iterator crend() const noexcept;
};

template <class T, class... More>
array(T, More...) -> array<enable_if_t<(is_same_v<T, More> && ...), T>, 1 + sizeof...(More)>;

template <class T, size_t N>
inline constexpr bool opkiln_is_tuple<array<T, N>> = true;
template <class T, size_t N>
constexpr enable_if_t<N == 0 || opkiln_swaps<T>> swap(array<T, N> &a, array<T, N> &b) noexcept(
    noexcept(a.swap(b))) {
  a.swap(b);
}

template <class T, size_t N>
constexpr bool operator==(const array<T, N> &a, const array<T, N> &b) {
  for (size_t i = 0; i != N; i++)
    if (!(a[i] == b[i])) return false;
  return true;
}
template <class T, size_t N>
constexpr bool operator<(const array<T, N> &a, const array<T, N> &b) {
  for (size_t i = 0; i != N; i++) {
    if (a[i] < b[i]) return true;
    if (b[i] < a[i]) return false;
  }
  return false;
}
OPKILN_ORDER((class T, size_t N), (array<T, N>), (array<T, N>))

template <class T, size_t N>
struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N>
struct tuple_element<I, array<T, N>> {
  using type = T;
};
#define OPKILN_GET(cv, ref)                                    \
  template <size_t I, class T, size_t N>                       \
  constexpr cv T ref get(cv array<T, N> ref values) noexcept { \
    return static_cast<cv T ref>(values[I]);                   \
  }
OPKILN_GET(, &)
OPKILN_GET(, &&)
OPKILN_GET(const, &)
OPKILN_GET(const, &&)
#undef OPKILN_GET

template <class T, size_t N>
constexpr T *begin(T (&values)[N]) noexcept {
  return values;
}
template <class T, size_t N>
constexpr T *end(T (&values)[N]) noexcept {
  return values + N;
}
template <class T>
constexpr const T *begin(initializer_list<T> values) noexcept {
  return values.begin();
}
template <class T>
constexpr const T *end(initializer_list<T> values) noexcept {
  return values.end();
}
template <class C>
constexpr auto begin(C &values) -> decltype(values.begin()) {
  return values.begin();
}
template <class C>
constexpr auto end(C &values) -> decltype(values.end()) {
  return values.end();
}
template <class C>
constexpr auto begin(const C &values) -> decltype(values.begin()) {
  return values.begin();
}
template <class C>
constexpr auto end(const C &values) -> decltype(values.end()) {
  return values.end();
}

template <class T, size_t N>
constexpr size_t size(const T (&)[N]) noexcept {
  return N;
}
template <class C>
constexpr auto size(const C &values) noexcept(noexcept(values.size())) -> decltype(values.size()) {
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
  using value_type = remove_const_t<T>;
  using difference_type = ptrdiff_t;
  using pointer = T *;
  using reference = T &;
  using iterator_category = random_access_iterator_tag;
};

}  // namespace std
