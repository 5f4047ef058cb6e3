// <tuple>. The last element lies first in memory, as in libstdc++.
#pragma once

#include "std_array.h"
#include "std_utility.h"

namespace std {

template <class... T>
class tuple;

// The elements from one place on. They are made last to first, and assigned first to last.
template <class... T>
struct opkiln_elements;
// Each last element has its own end, since two empty classes of one type cannot share a place.
template <class Last>
struct opkiln_end {
  constexpr opkiln_end() {}
  constexpr explicit opkiln_end(opkiln_never *) {}
};
template <class Head, class... Tail>
using opkiln_rest = conditional_t<sizeof...(Tail) != 0, opkiln_elements<Tail...>, opkiln_end<Head>>;
template <class Head, class... Tail>
struct opkiln_elements<Head, Tail...> : opkiln_rest<Head, Tail...> {
  static_assert(!is_empty_v<Head>, "libstdc++ gives an empty element no room");
  using opkiln_tail = opkiln_rest<Head, Tail...>;
  Head opkiln_head;

  constexpr opkiln_elements() : opkiln_tail(), opkiln_head() {}
  template <class H, class... T>
  constexpr opkiln_elements(opkiln_never *tag, H &&first, T &&...rest)
      : opkiln_tail(tag, static_cast<T &&>(rest)...), opkiln_head(static_cast<H &&>(first)) {}
  opkiln_elements(const opkiln_elements &) = default;
  // Written out, as in libstdc++, where moving a tuple is not trivial.
  constexpr opkiln_elements(opkiln_elements &&other) noexcept(
      is_nothrow_move_constructible_v<Head> &&is_nothrow_move_constructible_v<opkiln_tail>)
      : opkiln_tail(static_cast<opkiln_tail &&>(other)),
        opkiln_head(static_cast<Head &&>(other.opkiln_head)) {}
};

template <size_t I, class Elements>
constexpr auto &opkiln_element(const Elements &values) {
  if constexpr (I == 0)
    return const_cast<Elements &>(values).opkiln_head;
  else
    return std::opkiln_element<I - 1, typename Elements::opkiln_tail>(values);
}

template <>
class tuple<> {
 public:
  constexpr void swap(tuple &) noexcept {}
};

// Whether a constructor's arguments are one tuple of its own type.
template <class Tuple, class... Args>
inline constexpr bool opkiln_is_own = false;
template <class Tuple, class Arg>
inline constexpr bool opkiln_is_own<Tuple, Arg> = is_same_v<Tuple, decay_t<Arg>>;
// Whether another tuple gives its elements, and is not itself the only element.
template <class Own, class Source, class... U>
inline constexpr bool opkiln_unpacks = true;
template <class T, class Source, class U>
inline constexpr bool opkiln_unpacks<opkiln_list<T>, Source, U> =
    !disjunction_v<is_same<T, U>, is_constructible<T, Source>, is_convertible<Source, T>>;

template <class... T>
class tuple : public opkiln_elements<T...> {
  using Elements = opkiln_elements<T...>;
  using Own = opkiln_list<T...>;
  using Places = index_sequence_for<T...>;

  // `From` says how each element of `other` is passed on.
  template <class... From, size_t... I, class Other>
  constexpr tuple(opkiln_list<From...> *, index_sequence<I...>, const Other &other)
      : Elements(nullptr, static_cast<From>(std::opkiln_element<I>(other))...) {}
  template <class... From, size_t... I, class Other>
  constexpr tuple &opkiln_assign(index_sequence<I...>, const Other &other) {
    (void(std::opkiln_element<I>(*this) = static_cast<From>(std::opkiln_element<I>(other))), ...);
    return *this;
  }
  template <size_t... I>
  constexpr void opkiln_exchange(index_sequence<I...>, tuple &other) {
    (std::opkiln_swap(std::opkiln_element<I>(*this), std::opkiln_element<I>(other)), ...);
  }

 public:
#define OPKILN_QUIET(kind, ...) \
  noexcept(opkiln_each_##kind##_quietly<Own, opkiln_list<__VA_ARGS__>>)
#define OPKILN_FROM(Implicit, keyword, cv, ref)                                            \
  template <class... U, enable_if_t<!is_same_v<tuple, tuple<U...>>, int> = 0,              \
            enable_if_t<opkiln_unpacks<Own, cv tuple<U...> ref, U...>, int> = 0,           \
            opkiln_if_made<Implicit, Own, cv U ref...> = 0>                                \
  keyword constexpr tuple(cv tuple<U...> ref other) OPKILN_QUIET(makes, cv U ref...)       \
      : tuple(static_cast<opkiln_list<cv U ref...> *>(nullptr), Places(), other) {}        \
  template <class A, class B, opkiln_if_made<Implicit, Own, cv A ref, cv B ref> = 0>       \
  keyword constexpr tuple(cv pair<A, B> ref other) OPKILN_QUIET(makes, cv A ref, cv B ref) \
      : Elements(nullptr, static_cast<cv A ref>(other.first),                              \
                 static_cast<cv B ref>(other.second)) {}
#define OPKILN_CONSTRUCTORS(Implicit, keyword)                                                     \
  template <bool Late = Implicit, opkiln_if_default<Implicit, conditional_t<Late, T, T>...> = 0>   \
  keyword constexpr tuple() noexcept((bool_constant<__is_nothrow_constructible(T)>::value && ...)) \
      : Elements() {}                                                                              \
  template <bool Late = Implicit,                                                                  \
            opkiln_if_made<Implicit, Own, conditional_t<Late == Implicit, const T &, void>...> =   \
                0>                                                                                 \
  keyword constexpr tuple(const T &...values) OPKILN_QUIET(makes, const T &...)                    \
      : Elements(nullptr, values...) {}                                                            \
  template <class... U, enable_if_t<!opkiln_is_own<tuple, U...>, int> = 0,                         \
            opkiln_if_made<Implicit, Own, U &&...> = 0>                                            \
  keyword constexpr tuple(U &&...values) OPKILN_QUIET(makes, U &&...)                              \
      : Elements(nullptr, static_cast<U &&>(values)...) {}                                         \
  OPKILN_FROM(Implicit, keyword, const, &)                                                         \
  OPKILN_FROM(Implicit, keyword, , &&)
  OPKILN_CONSTRUCTORS(true, )
  OPKILN_CONSTRUCTORS(false, explicit)
  tuple(const tuple &) = default;
  tuple(tuple &&) = default;

  constexpr tuple &operator=(opkiln_assigned<Own, const tuple &, const T &...> other)
      OPKILN_QUIET(assigns, const T &...) {
    return opkiln_assign<const T &...>(Places(), other);
  }
  constexpr tuple &operator=(opkiln_moved<Own, tuple &&, T &&...> other)
      OPKILN_QUIET(assigns, T &&...) {
    return opkiln_assign<T &&...>(Places(), other);
  }
#define OPKILN_ASSIGN(cv, ref)                                                                  \
  template <class... U>                                                                         \
  constexpr enable_if_t<opkiln_each_assigns<Own, opkiln_list<cv U ref...>>, tuple &> operator=( \
      cv tuple<U...> ref other) OPKILN_QUIET(assigns, cv U ref...) {                            \
    return opkiln_assign<cv U ref...>(Places(), other);                                         \
  }                                                                                             \
  template <class A, class B>                                                                   \
  constexpr enable_if_t<opkiln_each_assigns<Own, opkiln_list<cv A ref, cv B ref>>, tuple &>     \
  operator=(cv pair<A, B> ref other) OPKILN_QUIET(assigns, cv A ref, cv B ref) {                \
    std::opkiln_element<0>(*this) = static_cast<cv A ref>(other.first);                         \
    std::opkiln_element<1>(*this) = static_cast<cv B ref>(other.second);                        \
    return *this;                                                                               \
  }
  OPKILN_ASSIGN(const, &)
  OPKILN_ASSIGN(, &&)
#undef OPKILN_ASSIGN
#undef OPKILN_CONSTRUCTORS
#undef OPKILN_FROM
#undef OPKILN_QUIET

  constexpr void swap(tuple &other) noexcept((opkiln_swaps_quietly<T>::value && ...)) {
    opkiln_exchange(Places(), other);
  }
};

template <class... T>
tuple(T...) -> tuple<T...>;
template <class A, class B>
tuple(pair<A, B>) -> tuple<A, B>;

template <class... T>
inline constexpr bool opkiln_is_tuple<tuple<T...>> = true;
template <class... T>
constexpr enable_if_t<(opkiln_swaps<T> && ...)> swap(tuple<T...> &a,
                                                     tuple<T...> &b) noexcept(noexcept(a.swap(b))) {
  a.swap(b);
}

template <class... T>
struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class Head, class... Tail>
struct tuple_element<I, tuple<Head, Tail...>> : tuple_element<I - 1, tuple<Tail...>> {};
template <class Head, class... Tail>
struct tuple_element<0, tuple<Head, Tail...>> {
  using type = Head;
};

template <class Wanted, class... T>
constexpr size_t opkiln_place_of() {
  static_assert((is_same_v<Wanted, T> + ... + 0) == 1, "the type must occur once");
  size_t place = 0;
  ((is_same_v<Wanted, T> || !++place) || ...);
  return place;
}

#define OPKILN_GET(cv, ref)                                                                     \
  template <size_t I, class... T>                                                               \
  constexpr cv tuple_element_t<I, tuple<T...>> ref get(cv tuple<T...> ref values) noexcept {    \
    return static_cast<cv tuple_element_t<I, tuple<T...>> ref>(std::opkiln_element<I>(values)); \
  }                                                                                             \
  template <class Wanted, class... T>                                                           \
  constexpr cv Wanted ref get(cv tuple<T...> ref values) noexcept {                             \
    return static_cast<cv Wanted ref>(                                                          \
        std::opkiln_element<opkiln_place_of<Wanted, T...>()>(values));                          \
  }
OPKILN_GET(, &)
OPKILN_GET(, &&)
OPKILN_GET(const, &)
OPKILN_GET(const, &&)
#undef OPKILN_GET

template <size_t I = 0, class A, class B>
constexpr bool opkiln_equal(const A &a, const B &b) {
  static_assert(tuple_size_v<A> == tuple_size_v<B>, "the tuples differ in size");
  if constexpr (I == tuple_size_v<A>)
    return true;
  else
    return bool(std::get<I>(a) == std::get<I>(b)) && std::opkiln_equal<I + 1>(a, b);
}
template <size_t I = 0, class A, class B>
constexpr bool opkiln_before(const A &a, const B &b) {
  static_assert(tuple_size_v<A> == tuple_size_v<B>, "the tuples differ in size");
  if constexpr (I == tuple_size_v<A>)
    return false;
  else
    return bool(std::get<I>(a) < std::get<I>(b)) ||
           (!bool(std::get<I>(b) < std::get<I>(a)) && std::opkiln_before<I + 1>(a, b));
}
OPKILN_COMPARE(==, (class... T, class... U), (tuple<T...>), (tuple<U...>),
               std::opkiln_equal(__a, __b))
OPKILN_COMPARE(<, (class... T, class... U), (tuple<T...>), (tuple<U...>),
               std::opkiln_before(__a, __b))
OPKILN_ORDER((class... T, class... U), (tuple<T...>), (tuple<U...>))

template <class... T>
constexpr tuple<decay_t<T>...> make_tuple(T &&...values) {
  return tuple<decay_t<T>...>(static_cast<T &&>(values)...);
}
template <class... T>
constexpr tuple<T &...> tie(T &...places) noexcept {
  return tuple<T &...>(places...);
}

}  // namespace std
