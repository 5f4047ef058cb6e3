// <tuple>. The last element lies first in memory, as in libstdc++.
#pragma once

#include "std_array.h"
#include "std_utility.h"

namespace std {

template <class... T>
struct tuple {};

template <class Head, class... Tail>
struct tuple<Head, Tail...> : tuple<Tail...> {
  static_assert(!is_empty_v<Head>, "libstdc++ gives an empty element no room");
  Head head;

  constexpr tuple() : tuple<Tail...>(), head() {}
  constexpr tuple(const Head &first, const Tail &...rest) : tuple<Tail...>(rest...), head(first) {}
  tuple(const tuple &) = default;
  template <class H, class... T>
  constexpr tuple(const tuple<H, T...> &other) : tuple<Tail...>(other.tail()), head(other.head) {}

  constexpr tuple &operator=(const tuple &other) noexcept(
      is_nothrow_move_assignable_v<Head> &&is_nothrow_move_assignable_v<tuple<Tail...>>) {
    return operator=<Head, Tail...>(other);
  }
  template <class H, class... T>
  constexpr tuple &operator=(const tuple<H, T...> &other) {
    head = other.head;
    tail() = other.tail();
    return *this;
  }
  template <class A, class B>
  constexpr tuple &operator=(const pair<A, B> &other) {
    return *this = tuple<A, B>(other.first, other.second);
  }

  constexpr tuple<Tail...> &tail() { return *this; }
  constexpr const tuple<Tail...> &tail() const { return *this; }
};

template <class... T>
struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class Head, class... Tail>
struct tuple_element<I, tuple<Head, Tail...>> : tuple_element<I - 1, tuple<Tail...>> {};
template <class Head, class... Tail>
struct tuple_element<0, tuple<Head, Tail...>> {
  using type = Head;
};

template <size_t I, class... T>
constexpr tuple_element_t<I, tuple<T...>> &get(tuple<T...> &values) {
  if constexpr (I == 0)
    return values.head;
  else
    return get<I - 1>(values.tail());
}
template <size_t I, class... T>
constexpr const tuple_element_t<I, tuple<T...>> &get(const tuple<T...> &values) {
  return get<I>(const_cast<tuple<T...> &>(values));
}
template <size_t I, class... T>
constexpr tuple_element_t<I, tuple<T...>> &&get(tuple<T...> &&values) {
  return static_cast<tuple_element_t<I, tuple<T...>> &&>(get<I>(values));
}

template <class... T>
constexpr tuple<T...> make_tuple(T... values) {
  return {values...};
}
template <class... T>
constexpr tuple<T &...> tie(T &...places) {
  return {places...};
}

}  // namespace std
