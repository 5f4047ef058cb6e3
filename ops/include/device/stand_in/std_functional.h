// The operator objects of <functional>.
#pragma once

namespace std {

#define OPKILN_OPERATOR(name, Result, op)                                        \
  template <class T = void>                                                      \
  struct name {                                                                  \
    constexpr Result operator()(const T &a, const T &b) const { return a op b; } \
  };                                                                             \
  template <>                                                                    \
  struct name<void> {                                                            \
    template <class A, class B>                                                  \
    constexpr auto operator()(const A &a, const B &b) const {                    \
      return a op b;                                                             \
    }                                                                            \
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

#undef OPKILN_OPERATOR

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

template <class T>
struct negate {
  constexpr T operator()(const T &a) const { return -a; }
};
template <class T>
struct logical_not {
  constexpr bool operator()(const T &a) const { return !a; }
};

}  // namespace std
