// The operator objects of <functional>.
#pragma once

#include "std_type_traits.h"

namespace std {

template <class A, class Result>
struct unary_function {
  using argument_type = A;
  using result_type = Result;
};
template <class A, class B, class Result>
struct binary_function {
  using first_argument_type = A;
  using second_argument_type = B;
  using result_type = Result;
};

#define OPKILN_OPERATOR(name, Result, op)                                                          \
  template <class T = void>                                                                        \
  struct name : binary_function<T, T, Result> {                                                    \
    constexpr Result operator()(const T &a, const T &b) const { return a op b; }                   \
  };                                                                                               \
  template <>                                                                                      \
  struct name<void> {                                                                              \
    using is_transparent = opkiln_absent<void>;                                                    \
    template <class A, class B>                                                                    \
    constexpr auto operator()(A &&a, B &&b) const noexcept(noexcept(declval<A>() op declval<B>())) \
        -> decltype(declval<A>() op declval<B>()) {                                                \
      return static_cast<A &&>(a) op static_cast<B &&>(b);                                         \
    }                                                                                              \
  };
#define OPKILN_PREFIX(name, Result, op)                                        \
  template <class T = void>                                                    \
  struct name : unary_function<T, Result> {                                    \
    constexpr Result operator()(const T &a) const { return op a; }             \
  };                                                                           \
  template <>                                                                  \
  struct name<void> {                                                          \
    using is_transparent = opkiln_absent<void>;                                \
    template <class A>                                                         \
    constexpr auto operator()(A &&a) const noexcept(noexcept(op declval<A>())) \
        -> decltype(op declval<A>()) {                                         \
      return op static_cast<A &&>(a);                                          \
    }                                                                          \
  };

OPKILN_OPERATOR(plus, T, +)
OPKILN_OPERATOR(minus, T, -)
OPKILN_OPERATOR(multiplies, T, *)
OPKILN_OPERATOR(divides, T, /)
OPKILN_OPERATOR(modulus, T, %)
OPKILN_OPERATOR(bit_and, T, &)
OPKILN_OPERATOR(bit_or, T, |)
OPKILN_OPERATOR(bit_xor, T, ^)
OPKILN_OPERATOR(equal_to, bool, ==)
OPKILN_OPERATOR(not_equal_to, bool, !=)
OPKILN_OPERATOR(less, bool, <)
OPKILN_OPERATOR(less_equal, bool, <=)
OPKILN_OPERATOR(greater, bool, >)
OPKILN_OPERATOR(greater_equal, bool, >=)
OPKILN_OPERATOR(logical_and, bool, &&)
OPKILN_OPERATOR(logical_or, bool, ||)
OPKILN_PREFIX(negate, T, -)
OPKILN_PREFIX(bit_not, T, ~)
OPKILN_PREFIX(logical_not, bool, !)

#undef OPKILN_OPERATOR
#undef OPKILN_PREFIX

}  // namespace std
