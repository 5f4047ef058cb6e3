// The containers and other host classes of the C++ library, in the manner of std_strings.h.
#pragma once

#include "std_strings.h"

#define OPKILN_KEYED(name)                              \
  OPKILN_OTHER_CONSTRUCTORS(name, false, false);        \
  name(initializer_list<value_type>);                   \
  typedef _Key key_type;                                \
  typedef opkiln_absent<_Key> node_type;                \
  typedef opkiln_absent<_Key, _Key> insert_return_type; \
  OPKILN_UNCALLED(count);                               \
  OPKILN_UNCALLED(emplace);                             \
  OPKILN_UNCALLED(emplace_hint);                        \
  OPKILN_UNCALLED(equal_range);                         \
  OPKILN_UNCALLED(extract);                             \
  OPKILN_UNCALLED(find);                                \
  OPKILN_UNCALLED(merge)
#define OPKILN_SORTED           \
  OPKILN_REVERSIBLE;            \
  typedef _Less key_compare;    \
  OPKILN_UNCALLED(key_comp);    \
  OPKILN_UNCALLED(value_comp);  \
  OPKILN_UNCALLED(lower_bound); \
  OPKILN_UNCALLED(upper_bound)
#define OPKILN_HASHED                                               \
  typedef _Hash hasher;                                             \
  typedef _Equal key_equal;                                         \
  typedef opkiln_absent<pointer, _Hash> local_iterator;             \
  typedef opkiln_absent<const_pointer, _Hash> const_local_iterator; \
  void rehash(size_t);                                              \
  void reserve(size_t);                                             \
  OPKILN_UNCALLED(bucket);                                          \
  OPKILN_UNCALLED(bucket_count);                                    \
  OPKILN_UNCALLED(bucket_size);                                     \
  OPKILN_UNCALLED(hash_function);                                   \
  OPKILN_UNCALLED(key_eq);                                          \
  OPKILN_UNCALLED(load_factor);                                     \
  OPKILN_UNCALLED(max_bucket_count);                                \
  OPKILN_UNCALLED(max_load_factor)
#define OPKILN_MAPPED                                  \
  typedef _Tp mapped_type;                             \
  template <class _Index>                              \
  opkiln_absent_t<_Index> operator[](_Index &&) const; \
  OPKILN_UNCALLED(at);                                 \
  OPKILN_UNCALLED(insert_or_assign);                   \
  OPKILN_UNCALLED(try_emplace)

namespace std {

template <class _Tp, class _Alloc = allocator<_Tp>>
class vector {
  static_assert(is_empty_v<_Alloc>, "an allocator with state changes the size");
  OPKILN_OWNER(vector, (is_same_v<_Tp, bool> ? 5 : 3));
  OPKILN_COPYABLE(vector);
  OPKILN_SEQUENCE(_Tp);
  OPKILN_OTHER_CONSTRUCTORS(vector, is_arithmetic_v<_Plain>, is_integral_v<_Plain>);
  explicit vector(size_t, const _Alloc & = _Alloc());
  vector(size_t, const _Tp &);
  vector(initializer_list<_Tp>);
  OPKILN_UNCALLED(emplace);
  OPKILN_UNCALLED(emplace_back);
  OPKILN_UNCALLED(flip);
};
OPKILN_ORDERED(vector);

template <class _Key, class _Tp, class _Less = less<_Key>,
          class _Alloc = allocator<pair<const _Key, _Tp>>>
class map {
  static_assert(is_empty_v<_Less> && is_empty_v<_Alloc>, "state changes the size");
  OPKILN_OWNER(map, 6);
  OPKILN_COPYABLE(map);
  OPKILN_CONTAINER(pair<const _Key, _Tp>);
  OPKILN_KEYED(map);
  OPKILN_SORTED;
  OPKILN_MAPPED;
  typedef opkiln_absent<_Less> value_compare;
};
OPKILN_ORDERED(map);

template <class _Key, class _Less = less<_Key>, class _Alloc = allocator<_Key>>
class set {
  static_assert(is_empty_v<_Less> && is_empty_v<_Alloc>, "state changes the size");
  OPKILN_OWNER(set, 6);
  OPKILN_COPYABLE(set);
  OPKILN_CONTAINER(_Key);
  OPKILN_KEYED(set);
  OPKILN_SORTED;
  typedef _Less value_compare;
};
OPKILN_ORDERED(set);

template <class _Key, class _Tp, class _Hash = hash<_Key>, class _Equal = equal_to<_Key>,
          class _Alloc = allocator<pair<const _Key, _Tp>>>
class unordered_map {
  static_assert(is_empty_v<_Hash> && is_empty_v<_Equal> && is_empty_v<_Alloc>,
                "state changes the size");
  OPKILN_OWNER(unordered_map, 7);
  OPKILN_COPYABLE(unordered_map);
  OPKILN_CONTAINER(pair<const _Key, _Tp>);
  OPKILN_KEYED(unordered_map);
  OPKILN_HASHED;
  OPKILN_MAPPED;
};
OPKILN_EQUATABLE(unordered_map);

template <class _Key, class _Hash = hash<_Key>, class _Equal = equal_to<_Key>,
          class _Alloc = allocator<_Key>>
class unordered_set {
  static_assert(is_empty_v<_Hash> && is_empty_v<_Equal> && is_empty_v<_Alloc>,
                "state changes the size");
  OPKILN_OWNER(unordered_set, 7);
  OPKILN_COPYABLE(unordered_set);
  OPKILN_CONTAINER(_Key);
  OPKILN_KEYED(unordered_set);
  OPKILN_HASHED;
};
OPKILN_EQUATABLE(unordered_set);

template <class _Result, class... _Args>
struct opkiln_arguments {};
template <class _Result, class _Only>
struct opkiln_arguments<_Result, _Only> : unary_function<_Only, _Result> {};
template <class _Result, class _First, class _Second>
struct opkiln_arguments<_Result, _First, _Second> : binary_function<_First, _Second, _Result> {};

template <class _Signature>
class function;
template <class _Result, class... _Args>
class function<_Result(_Args...)> : public opkiln_arguments<_Result, _Args...> {
  OPKILN_OWNER(function, 4);
  OPKILN_COPYABLE(function);
  typedef _Result result_type;
  function(nullptr_t) noexcept;
  template <class _Callable, opkiln_if_other<function, _Callable> = 0,
            enable_if_t<is_invocable_r_v<_Result, _Callable &, _Args...>, int> = 0>
  function(_Callable);
  _Result operator()(_Args...) const;
  explicit operator bool() const noexcept;
  OPKILN_UNCALLED(swap);
  OPKILN_UNCALLED(target);
  OPKILN_UNCALLED(target_type);
};
OPKILN_MIX(function, ==);
OPKILN_MIX(function, !=);

class mutex {
  void *__storage[5];

 public:
  typedef opkiln_absent<mutex> *native_handle_type;
  mutex() noexcept;
  mutex(const mutex &) = delete;
  mutex &operator=(const mutex &) = delete;
  void lock();
  bool try_lock() noexcept;
  void unlock();
  OPKILN_UNCALLED(native_handle);
};

template <class _Tp, bool = opkiln_is_integer<_Tp> && !is_same_v<_Tp, bool>>
struct opkiln_difference {};
template <class _Tp>
struct opkiln_difference<_Tp, true> {
  typedef _Tp difference_type;
};
template <class _Tp>
struct opkiln_difference<_Tp *, false> {
  typedef ptrdiff_t difference_type;
};

template <class _Tp>
struct atomic : opkiln_difference<_Tp> {
  atomic() = default;
  atomic(_Tp) noexcept;
  atomic(const atomic &) = delete;
  atomic &operator=(const atomic &) = delete;
  typedef _Tp value_type;
  static constexpr bool is_always_lock_free = true;
  operator _Tp() const noexcept;
  _Tp operator=(_Tp) noexcept;
#define OPKILN_UPDATE(op) \
  template <class _Other> \
  opkiln_absent_t<_Other> operator op(_Other &&);
#define OPKILN_STEP(op)                \
  template <class _Own = _Tp>          \
  opkiln_absent_t<_Own> operator op(); \
  template <class _Own = _Tp>          \
  opkiln_absent_t<_Own> operator op(int);
  OPKILN_UPDATE(+=)
  OPKILN_UPDATE(-=)
  OPKILN_UPDATE(&=)
  OPKILN_UPDATE(|=)
  OPKILN_UPDATE(^=)
  OPKILN_STEP(++)
  OPKILN_STEP(--)
#undef OPKILN_UPDATE
#undef OPKILN_STEP
  OPKILN_UNCALLED(compare_exchange_strong);
  OPKILN_UNCALLED(compare_exchange_weak);
  OPKILN_UNCALLED(exchange);
  OPKILN_UNCALLED(fetch_add);
  OPKILN_UNCALLED(fetch_and);
  OPKILN_UNCALLED(fetch_or);
  OPKILN_UNCALLED(fetch_sub);
  OPKILN_UNCALLED(fetch_xor);
  OPKILN_UNCALLED(is_lock_free);
  OPKILN_UNCALLED(load);
  OPKILN_UNCALLED(store);

 private:
  static_assert(is_scalar_v<_Tp> && sizeof(_Tp) <= 8, "another type may gain alignment");
  _Tp __value;
};

template <class _Tp>
class optional;
class thread;

}  // namespace std
