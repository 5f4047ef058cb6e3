// <utility>. NVRTC itself brings std::move, std::forward and std::initializer_list.
#pragma once

#include "std_type_traits.h"

namespace std {

template <class T>
constexpr void swap(T &a, T &b) {
  T kept = static_cast<T &&>(a);
  a = static_cast<T &&>(b);
  b = static_cast<T &&>(kept);
}
template <class T, size_t N>
constexpr void swap(T (&a)[N], T (&b)[N]) {
  for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}

template <class T, class U = T>
constexpr T exchange(T &place, U &&value) {
  T old = static_cast<T &&>(place);
  place = static_cast<U &&>(value);
  return old;
}

template <class T>
class complex;

template <class A, class B>
struct pair {
  using first_type = A;
  using second_type = B;
  A first;
  B second;

  constexpr pair() : first(), second() {}
  constexpr pair(const A &a, const B &b) : first(a), second(b) {}
  template <class C, class D>
  constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {}
  pair(const pair &) = default;
  // Written out, as in libstdc++, where a pair is not trivially copyable.
  constexpr pair &operator=(const pair &other) noexcept(
      is_nothrow_move_assignable_v<A> &&is_nothrow_move_assignable_v<B>) {
    first = other.first;
    second = other.second;
    return *this;
  }

  friend constexpr bool operator==(const pair &a, const pair &b) {
    return a.first == b.first && a.second == b.second;
  }
  friend constexpr bool operator<(const pair &a, const pair &b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend constexpr bool operator!=(const pair &a, const pair &b) { return !(a == b); }
  friend constexpr bool operator>(const pair &a, const pair &b) { return b < a; }
  friend constexpr bool operator<=(const pair &a, const pair &b) { return !(b < a); }
  friend constexpr bool operator>=(const pair &a, const pair &b) { return !(a < b); }
};

template <class A, class B>
pair(A, B) -> pair<A, B>;

template <class A, class B>
constexpr pair<A, B> make_pair(A a, B b) {
  return {a, b};
}

template <size_t I, class A, class B>
constexpr auto &get(pair<A, B> &values) {
  if constexpr (I == 0)
    return values.first;
  else
    return values.second;
}
template <size_t I, class A, class B>
constexpr auto &get(const pair<A, B> &values) {
  if constexpr (I == 0)
    return values.first;
  else
    return values.second;
}

template <class T, T... Values>
struct integer_sequence {
  using value_type = T;
  static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values>
using index_sequence = integer_sequence<size_t, Values...>;

template <class T, size_t Left, T... Values>
struct opkiln_count_up : opkiln_count_up<T, Left - 1, T(Left - 1), Values...> {};
template <class T, T... Values>
struct opkiln_count_up<T, 0, Values...> {
  using type = integer_sequence<T, Values...>;
};

template <class T, T N>
using make_integer_sequence = typename opkiln_count_up<T, N>::type;
template <size_t N>
using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T>
using index_sequence_for = make_index_sequence<sizeof...(T)>;

}  // namespace std
