// <type_traits>.
#pragma once

#include "c_library.h"

namespace std {

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
  using value_type = T;
  using type = integral_constant;
  constexpr operator T() const noexcept { return Value; }
  constexpr T operator()() const noexcept { return Value; }
};
template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...>
using void_t = void;
template <class T, class Reference = T &&>
Reference opkiln_declval(int);
template <class T>
T opkiln_declval(long);  // void has no reference
template <class T>
auto declval() noexcept -> decltype(opkiln_declval<T>(0));

// The result of a function that has no stand-in. It is never defined.
struct opkiln_no_result;

template <bool, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

// Stands for what libstdc++ has and these headers lack. Asking anything of it is an error even in a
// trait, which would take a name that is not declared for a "no".
template <class... T>
struct opkiln_absent {
  static_assert(sizeof...(T) < 0, "opkiln has no stand-in for this");
};
template <class... T>
using opkiln_absent_t = typename opkiln_absent<T...>::type;

template <bool, class Yes, class No>
struct conditional {
  using type = Yes;
};
template <class Yes, class No>
struct conditional<false, Yes, No> {
  using type = No;
};
template <bool Condition, class Yes, class No>
using conditional_t = typename conditional<Condition, Yes, No>::type;

// A transformation gives `usual`, except for the patterns that OPKILN_CASE lists after it.
#define OPKILN_TRANSFORM(name, ...) \
  template <class T>                \
  struct name {                     \
    using type = __VA_ARGS__;       \
  };                                \
  template <class T>                \
  using name##_t = typename name<T>::type;
#define OPKILN_CASE(name, pattern, result) \
  template <class T>                       \
  struct name<pattern> {                   \
    using type = result;                   \
  };

OPKILN_TRANSFORM(remove_const, T)
OPKILN_CASE(remove_const, const T, T)
OPKILN_TRANSFORM(remove_volatile, T)
OPKILN_CASE(remove_volatile, volatile T, T)
OPKILN_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
OPKILN_TRANSFORM(remove_reference, T)
OPKILN_CASE(remove_reference, T &, T)
OPKILN_CASE(remove_reference, T &&, T)
OPKILN_TRANSFORM(remove_pointer, T)
OPKILN_CASE(remove_pointer, T *, T)
OPKILN_CASE(remove_pointer, T *const, T)
OPKILN_CASE(remove_pointer, T *volatile, T)
OPKILN_CASE(remove_pointer, T *const volatile, T)
OPKILN_TRANSFORM(remove_extent, T)
OPKILN_CASE(remove_extent, T[], T)
template <class T, size_t N>
struct remove_extent<T[N]> {
  using type = T;
};
OPKILN_TRANSFORM(add_const, const T)
OPKILN_TRANSFORM(add_volatile, volatile T)
OPKILN_TRANSFORM(add_pointer, remove_reference_t<T> *)
OPKILN_TRANSFORM(add_lvalue_reference, T &)
OPKILN_TRANSFORM(add_rvalue_reference, T &&)

// Where an enumeration names no type, NVRTC chooses int and nvcc most often unsigned. Only one that
// names its type can be made from a number in braces.
template <class T>
struct underlying_type {
  using type = __underlying_type(decltype(T{static_cast<__underlying_type(T)>(0)}));
};
template <class T>
using underlying_type_t = typename underlying_type<T>::type;

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;
template <class A, class B>
struct is_same : bool_constant<is_same_v<A, B>> {};

template <class T, class... Listed>
inline constexpr bool opkiln_is_one_of = (is_same_v<remove_cv_t<T>, Listed> || ...);

// The built-in numbers. Unlike is_integral and its kin, these are not the user's to specialise.
template <class T>
inline constexpr bool opkiln_is_integer =
    opkiln_is_one_of<T, bool, char, signed char, unsigned char, wchar_t, char16_t, char32_t, short,
                     unsigned short, int, unsigned, long, unsigned long, long long,
                     unsigned long long>;
template <class T>
inline constexpr bool opkiln_is_float = opkiln_is_one_of<T, float, double, long double>;
template <class T>
inline constexpr bool opkiln_is_number = opkiln_is_integer<T> || opkiln_is_float<T>;

// Strict C++ counts __int128 as no integral type.
template <class T>
inline constexpr bool opkiln_is_wide =
#ifdef __CUDACC_RTC_INT128__
    opkiln_is_one_of<T, __int128, unsigned __int128>;
#else
    false;
#endif

#define OPKILN_PROPERTY(name, ...)               \
  template <class T>                             \
  struct name : bool_constant<(__VA_ARGS__)> {}; \
  template <class T>                             \
  inline constexpr bool name##_v = name<T>::value;
#define OPKILN_RELATION(name, ...)               \
  template <class A, class B>                    \
  struct name : bool_constant<(__VA_ARGS__)> {}; \
  template <class A, class B>                    \
  inline constexpr bool name##_v = name<A, B>::value;

OPKILN_PROPERTY(is_void, opkiln_is_one_of<T, void>)
OPKILN_PROPERTY(is_integral, opkiln_is_integer<T>)
OPKILN_PROPERTY(is_floating_point, opkiln_is_float<T>)
OPKILN_PROPERTY(is_arithmetic, is_integral_v<T> || is_floating_point_v<T>)
OPKILN_PROPERTY(is_fundamental, is_arithmetic_v<T> || opkiln_is_one_of<T, void, nullptr_t>)
OPKILN_PROPERTY(is_const, !is_same_v<T, remove_const_t<T>>)
OPKILN_PROPERTY(is_volatile, !is_same_v<T, remove_volatile_t<T>>)
OPKILN_PROPERTY(is_pointer, !is_same_v<T, remove_pointer_t<T>>)
OPKILN_PROPERTY(is_array, !is_same_v<T, remove_extent_t<T>>)
OPKILN_PROPERTY(is_reference, !is_same_v<T, remove_reference_t<T>>)
OPKILN_PROPERTY(is_lvalue_reference, false)
template <class T>
struct is_lvalue_reference<T &> : true_type {};
OPKILN_PROPERTY(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
OPKILN_PROPERTY(is_function, !is_const_v<const T> && !is_reference_v<T>)
OPKILN_PROPERTY(is_enum, __is_enum(T))
OPKILN_PROPERTY(is_class, __is_class(T))
OPKILN_PROPERTY(is_union, __is_union(T))
OPKILN_PROPERTY(is_aggregate, __is_aggregate(T))
OPKILN_PROPERTY(is_empty, __is_empty(T))
OPKILN_PROPERTY(is_final, __is_final(T))
OPKILN_PROPERTY(is_abstract, __is_abstract(T))
OPKILN_PROPERTY(is_polymorphic, __is_polymorphic(T))
// g++ and nvcc count a default constructor that a const member deletes.
OPKILN_PROPERTY(is_trivial, __is_trivial(T) || (__is_aggregate(T) && __is_trivially_copyable(T) &&
                                                __has_trivial_constructor(T)))
OPKILN_PROPERTY(is_pod, is_trivial_v<T> &&__is_standard_layout(T))
OPKILN_PROPERTY(is_standard_layout, __is_standard_layout(T))
OPKILN_PROPERTY(is_trivially_copyable, __is_trivially_copyable(T))
OPKILN_PROPERTY(is_trivially_destructible, __is_trivially_destructible(T))
OPKILN_PROPERTY(is_default_constructible, __is_constructible(T))
OPKILN_PROPERTY(is_copy_constructible, __is_constructible(T, const T &))
OPKILN_PROPERTY(is_move_constructible, __is_constructible(T, T &&))
OPKILN_PROPERTY(is_copy_assignable, __is_assignable(T &, const T &))
OPKILN_PROPERTY(is_move_assignable, __is_assignable(T &, T &&))
OPKILN_PROPERTY(is_trivially_default_constructible, __is_trivially_constructible(T))
OPKILN_PROPERTY(is_trivially_copy_constructible, __is_trivially_constructible(T, const T &))
OPKILN_PROPERTY(is_nothrow_move_constructible, __is_nothrow_constructible(T, T &&))
OPKILN_PROPERTY(is_nothrow_move_assignable, __is_nothrow_assignable(T &, T &&))
template <class T>
inline constexpr bool opkiln_points_to_member = false;
template <class Member, class Class>
inline constexpr bool opkiln_points_to_member<Member Class::*> = true;
OPKILN_PROPERTY(is_scalar, is_arithmetic_v<T> || __is_enum(T) || is_pointer_v<T> ||
                               opkiln_is_one_of<T, nullptr_t> ||
                               opkiln_points_to_member<remove_cv_t<T>>)
template <class T, class Number = conditional_t<is_arithmetic_v<T>, T, unsigned>>
inline constexpr bool opkiln_has_sign = Number(-1) < Number(0);
OPKILN_PROPERTY(is_signed, opkiln_has_sign<T>)
OPKILN_PROPERTY(is_unsigned, is_arithmetic_v<T> && !is_signed_v<T>)
OPKILN_PROPERTY(negation, !T::value)
OPKILN_RELATION(is_base_of, __is_base_of(A, B))
OPKILN_RELATION(is_assignable, __is_assignable(A, B))

template <class To>
void opkiln_accept(To);
template <class From, class To, class = void>
inline constexpr bool opkiln_converts = is_void_v<From> &&is_void_v<To>;
template <class From, class To>
inline constexpr bool opkiln_converts<From, To, decltype(opkiln_accept<To>(declval<From>()))> =
    !is_array_v<To> && !is_function_v<To>;
// A class that these headers only declare would convert to nothing and from nothing.
template <class T, class Plain = remove_reference_t<T>>
inline constexpr bool opkiln_is_known = sizeof(conditional_t<__is_class(Plain), Plain, char>) != 0;
OPKILN_RELATION(is_convertible, opkiln_is_known<A> &&opkiln_is_known<B> &&opkiln_converts<A, B>)

template <class T, class... Args>
struct is_constructible : bool_constant<__is_constructible(T, Args...)> {};
template <class T, class... Args>
inline constexpr bool is_constructible_v = is_constructible<T, Args...>::value;
template <class... T>
struct conjunction : true_type {};
template <class First, class... Rest>
struct conjunction<First, Rest...>
    : conditional_t<sizeof...(Rest) && First::value, conjunction<Rest...>, First> {};
template <class... T>
inline constexpr bool conjunction_v = conjunction<T...>::value;
template <class... T>
struct disjunction : false_type {};
template <class First, class... Rest>
struct disjunction<First, Rest...>
    : conditional_t<sizeof...(Rest) && !First::value, disjunction<Rest...>, First> {};
template <class... T>
inline constexpr bool disjunction_v = disjunction<T...>::value;
template <class T>
struct alignment_of : integral_constant<size_t, alignof(T)> {};

OPKILN_TRANSFORM(decay,
                 conditional_t<is_array_v<T>, add_pointer_t<remove_extent_t<T>>,
                               conditional_t<is_function_v<T>, add_pointer_t<T>, remove_cv_t<T>>>)
OPKILN_CASE(decay, T &, decay_t<T>)
OPKILN_CASE(decay, T &&, decay_t<T>)

template <class T>
struct make_signed
    : conditional_t<__is_enum(T) || is_integral_v<T>, opkiln_absent<T>, enable_if<false>> {};
template <class T>
struct make_unsigned
    : conditional_t<__is_enum(T) || is_integral_v<T>, opkiln_absent<T>, enable_if<false>> {};
template <class T>
using make_signed_t = typename make_signed<T>::type;
template <class T>
using make_unsigned_t = typename make_unsigned<T>::type;
OPKILN_CASE(make_signed, const T, const make_signed_t<T>)
OPKILN_CASE(make_unsigned, const T, const make_unsigned_t<T>)
#define OPKILN_SIGNS(From, Plain) \
  template <>                     \
  struct make_signed<From> {      \
    using type = signed Plain;    \
  };                              \
  template <>                     \
  struct make_unsigned<From> {    \
    using type = unsigned Plain;  \
  };
#define OPKILN_SIGN_PAIR(Plain) \
  OPKILN_SIGNS(signed Plain, Plain) OPKILN_SIGNS(unsigned Plain, Plain)
OPKILN_SIGNS(char, char)
OPKILN_SIGN_PAIR(char)
OPKILN_SIGN_PAIR(short)
OPKILN_SIGN_PAIR(int)
OPKILN_SIGN_PAIR(long)
OPKILN_SIGN_PAIR(long long)

template <class... T>
struct common_type;
template <class... T>
using common_type_t = typename common_type<T...>::type;
// Every question ends at two decayed types, for which the user may have a specialisation.
template <class A, class B, class = void>
struct opkiln_common {};
template <class A, class B>
struct opkiln_common<A, B, void_t<decltype(true ? declval<A>() : declval<B>())>> {
  using type = decay_t<decltype(true ? declval<A>() : declval<B>())>;
};
template <class Void, class Pair, class... More>
struct opkiln_common_fold {};
template <class Pair, class... More>
struct opkiln_common_fold<void_t<typename Pair::type>, Pair, More...>
    : common_type<typename Pair::type, More...> {};
template <class T>
struct common_type<T> : common_type<T, T> {};
template <class A, class B>
struct common_type<A, B> : conditional_t<is_same_v<A, decay_t<A>> && is_same_v<B, decay_t<B>>,
                                         opkiln_common<A, B>, common_type<decay_t<A>, decay_t<B>>> {
};
template <class A, class B, class C, class... More>
struct common_type<A, B, C, More...> : opkiln_common_fold<void, common_type<A, B>, C, More...> {};

// The type of a call. A pointer to a member has rules of its own, and is refused.
template <class F>
struct opkiln_caller {
  template <class G, class... Args>
  static auto call(G &&, Args &&...) -> decltype(declval<G>()(declval<Args>()...));
};
template <class Member, class Class>
struct opkiln_caller<Member Class::*> : opkiln_absent<Member> {};
template <class Void, class Result, class F, class... Args>
inline constexpr bool opkiln_call_converts = false;
template <class Result, class F, class... Args>
inline constexpr bool opkiln_call_converts<
    decltype(opkiln_accept<Result>(declval<F>()(declval<Args>()...))), Result, F, Args...> = true;
template <class Void, class F, class... Args>
struct opkiln_call {
  template <class Result>
  static constexpr bool gives = false;
  static constexpr bool is_quiet = false;
  struct result {};
};
template <class F, class... Args>
struct opkiln_call<
    void_t<decltype(opkiln_caller<decay_t<F>>::call(declval<F>(), declval<Args>()...))>, F,
    Args...> {
  struct result {
    using type = decltype(declval<F>()(declval<Args>()...));
  };
  template <class Result>
  static constexpr bool gives = is_void_v<Result> || opkiln_call_converts<void, Result, F, Args...>;
  static constexpr bool is_quiet = noexcept(declval<F>()(declval<Args>()...));
};

template <class F, class... Args>
struct is_invocable : bool_constant<opkiln_call<void, F, Args...>::template gives<void>> {};
template <class F, class... Args>
inline constexpr bool is_invocable_v = is_invocable<F, Args...>::value;
template <class Result, class F, class... Args>
struct is_invocable_r : bool_constant<opkiln_call<void, F, Args...>::template gives<Result>> {};
template <class Result, class F, class... Args>
inline constexpr bool is_invocable_r_v = is_invocable_r<Result, F, Args...>::value;
template <class F, class... Args>
struct is_nothrow_invocable : bool_constant<opkiln_call<void, F, Args...>::is_quiet> {};
template <class F, class... Args>
inline constexpr bool is_nothrow_invocable_v = is_nothrow_invocable<F, Args...>::value;
template <class F, class... Args>
struct invoke_result : opkiln_call<void, F, Args...>::result {};
template <class F, class... Args>
using invoke_result_t = typename invoke_result<F, Args...>::type;
template <class Call>
struct result_of;
template <class F, class... Args>
struct result_of<F(Args...)> : invoke_result<F, Args...> {};
template <class Call>
using result_of_t = typename result_of<Call>::type;

template <size_t Size, size_t Alignment = 16>
struct aligned_storage {
  union type {
    alignas(Alignment) unsigned char opkiln_bytes[Size];
  };
};
template <size_t Size, size_t Alignment = 16>
using aligned_storage_t = typename aligned_storage<Size, Alignment>::type;

#undef OPKILN_TRANSFORM
#undef OPKILN_CASE
#undef OPKILN_PROPERTY
#undef OPKILN_RELATION
#undef OPKILN_SIGNS
#undef OPKILN_SIGN_PAIR

}  // namespace std
