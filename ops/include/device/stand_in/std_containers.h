// The containers and other host classes of the C++ library, in the manner of std_strings.h.
#pragma once

#include "std_strings.h"

namespace std {

template <class _Tp, class _Alloc = allocator<_Tp>>
class vector {
  static_assert(is_empty_v<_Alloc>, "an allocator with state changes the size");
  OPKILN_OWNER(vector, (is_same_v<_Tp, bool> ? 5 : 3));
  OPKILN_COPYABLE(vector);
  OPKILN_SEQUENCE(_Tp);
  explicit vector(size_t);
  vector(size_t, const _Tp &);
  vector(initializer_list<_Tp>);
};

template <class _Key, class _Tp, class _Less = less<_Key>,
          class _Alloc = allocator<pair<const _Key, _Tp>>>
class map {
  static_assert(is_empty_v<_Less> && is_empty_v<_Alloc>, "state changes the size");
  OPKILN_OWNER(map, 6);
  OPKILN_COPYABLE(map);
  OPKILN_CONTAINER(pair<const _Key, _Tp>);
  typedef _Key key_type;
  typedef _Tp mapped_type;
};

template <class _Key, class _Less = less<_Key>, class _Alloc = allocator<_Key>>
class set {
  static_assert(is_empty_v<_Less> && is_empty_v<_Alloc>, "state changes the size");
  OPKILN_OWNER(set, 6);
  OPKILN_COPYABLE(set);
  OPKILN_CONTAINER(_Key);
  typedef _Key key_type;
};

template <class _Key, class _Tp, class _Hash = hash<_Key>, class _Equal = equal_to<_Key>,
          class _Alloc = allocator<pair<const _Key, _Tp>>>
class unordered_map {
  static_assert(is_empty_v<_Hash> && is_empty_v<_Equal> && is_empty_v<_Alloc>,
                "state changes the size");
  OPKILN_OWNER(unordered_map, 7);
  OPKILN_COPYABLE(unordered_map);
  OPKILN_CONTAINER(pair<const _Key, _Tp>);
  typedef _Key key_type;
  typedef _Tp mapped_type;
};

template <class _Key, class _Hash = hash<_Key>, class _Equal = equal_to<_Key>,
          class _Alloc = allocator<_Key>>
class unordered_set {
  static_assert(is_empty_v<_Hash> && is_empty_v<_Equal> && is_empty_v<_Alloc>,
                "state changes the size");
  OPKILN_OWNER(unordered_set, 7);
  OPKILN_COPYABLE(unordered_set);
  OPKILN_CONTAINER(_Key);
  typedef _Key key_type;
};

template <class _Signature>
class function;
template <class _Result, class... _Args>
class function<_Result(_Args...)> {
  OPKILN_OWNER(function, 4);
  OPKILN_COPYABLE(function);
  typedef _Result result_type;
  function(nullptr_t);
  _Result operator()(_Args...) const;
};

class mutex {
  void *__storage[5];

 public:
  mutex();
  mutex(const mutex &) = delete;
  mutex &operator=(const mutex &) = delete;
};

template <class _Tp>
struct atomic {
  atomic() = default;
  atomic(_Tp);
  atomic(const atomic &) = delete;
  atomic &operator=(const atomic &) = delete;

 private:
  static_assert(is_scalar_v<_Tp>, "a class may gain alignment");
  _Tp __value;
};

template <class _Tp>
class optional;
class thread;

}  // namespace std
