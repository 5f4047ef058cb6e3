// What most headers of the C++ library bring: strings, streams, exceptions and smart pointers.
// They are for host declarations that stay in a device view. A class that is complete here has
// libstdc++'s size and alignment, and no member function is defined, so device code that uses one
// does not link. A user's macros are in force here, hence the reserved names.
#pragma once

// The special members of a class that owns memory, and its size in words.
#define OPKILN_OWNER(name, words)                            \
  void *__storage[words];                                    \
                                                             \
 public:                                                     \
  name(name &&) noexcept;                                    \
  name &operator=(name &&) noexcept;                         \
  template <class _Other, opkiln_if_other<name, _Other> = 0> \
  opkiln_absent_t<_Other> operator=(_Other &&);              \
  ~name()
// The constructors that are not declared, for which a trait gets an error. The conditions say for
// which types `_Plain`, as the only argument or the first of two, the declared ones are complete.
#define OPKILN_OTHER_CONSTRUCTORS(name, known_alone, known_first)                         \
  template <class _Only, opkiln_if_other<name, _Only> = 0, class _Plain = decay_t<_Only>, \
            enable_if_t<!(known_alone), int> = 0, class = opkiln_absent_t<_Only>>         \
  explicit name(_Only &&);                                                                \
  template <class _Plain, class _Second, class... _More,                                  \
            enable_if_t<sizeof...(_More) != 0 || !(known_first), int> = 0,                \
            class = opkiln_absent_t<_Plain>>                                              \
  name(_Plain, _Second &&, _More &&...)
// The implicit conversion from a class template, for which a trait gets an error too.
#define OPKILN_CONVERTS(name, from)                                        \
  template <class... _Params, opkiln_if_other<name, from<_Params...>> = 0, \
            class = opkiln_absent_t<_Params...>>                           \
  name(const from<_Params...> &)
#define OPKILN_COPYABLE(name)                          \
  name() noexcept;                                     \
  name(const name &) noexcept(opkiln_is_shared<name>); \
  name &operator=(const name &) noexcept(opkiln_is_shared<name>)

// A member function that cannot be called, even within a trait.
#define OPKILN_UNCALLED(name) \
  template <class... _Passed> \
  opkiln_absent_t<_Passed...> name(_Passed &&...) const
// The comparisons of a class template, likewise declared for traits alone.
#define OPKILN_RELATE(name, op)                                                           \
  template <class... _Params>                                                             \
  bool operator op(const name<_Params...> &,                                              \
                   const name<_Params...> &) noexcept(opkiln_is_quiet<name<_Params...>>); \
  OPKILN_MIX(name, op)
// An operator between the class and any other type.
#define OPKILN_MIX(name, op)                                                               \
  template <class... _Params, class _Other, opkiln_if_other<name<_Params...>, _Other> = 0> \
  opkiln_absent_t<_Other> operator op(const name<_Params...> &, const _Other &);           \
  template <class... _Params, class _Other, opkiln_if_other<name<_Params...>, _Other> = 0> \
  opkiln_absent_t<_Other> operator op(const _Other &, const name<_Params...> &)
#define OPKILN_EQUATABLE(name) \
  OPKILN_RELATE(name, ==);     \
  OPKILN_RELATE(name, !=)
#define OPKILN_ORDERED(name) \
  OPKILN_EQUATABLE(name);    \
  OPKILN_RELATE(name, <);    \
  OPKILN_RELATE(name, >);    \
  OPKILN_RELATE(name, <=);   \
  OPKILN_RELATE(name, >=)

// The members of the containers and the smart pointers.
#define OPKILN_CONTAINER(...)                          \
  typedef __VA_ARGS__ value_type;                      \
  typedef size_t size_type;                            \
  typedef ptrdiff_t difference_type;                   \
  typedef _Alloc allocator_type;                       \
  typedef value_type &reference;                       \
  typedef const value_type &const_reference;           \
  typedef value_type *pointer;                         \
  typedef const value_type *const_pointer;             \
  typedef opkiln_absent<pointer> iterator;             \
  typedef opkiln_absent<const_pointer> const_iterator; \
  iterator begin() noexcept;                           \
  iterator end() noexcept;                             \
  const_iterator begin() const noexcept;               \
  const_iterator end() const noexcept;                 \
  const_iterator cbegin() const noexcept;              \
  const_iterator cend() const noexcept;                \
  size_t size() const noexcept;                        \
  size_t max_size() const noexcept;                    \
  bool empty() const noexcept;                         \
  void clear() noexcept;                               \
  _Alloc get_allocator() const noexcept;               \
  OPKILN_UNCALLED(erase);                              \
  OPKILN_UNCALLED(insert);                             \
  OPKILN_UNCALLED(swap)
#define OPKILN_REVERSIBLE                                               \
  typedef std::reverse_iterator<iterator> reverse_iterator;             \
  typedef std::reverse_iterator<const_iterator> const_reverse_iterator; \
  OPKILN_UNCALLED(rbegin);                                              \
  OPKILN_UNCALLED(rend);                                                \
  OPKILN_UNCALLED(crbegin);                                             \
  OPKILN_UNCALLED(crend)
#define OPKILN_SEQUENCE(Element)                       \
  OPKILN_CONTAINER(Element);                           \
  OPKILN_REVERSIBLE;                                   \
  template <class _Index>                              \
  opkiln_absent_t<_Index> operator[](_Index &&) const; \
  OPKILN_UNCALLED(data);                               \
  OPKILN_UNCALLED(push_back);                          \
  OPKILN_UNCALLED(pop_back);                           \
  OPKILN_UNCALLED(resize);                             \
  OPKILN_UNCALLED(reserve);                            \
  OPKILN_UNCALLED(shrink_to_fit);                      \
  size_t capacity() const noexcept;                    \
  OPKILN_UNCALLED(assign);                             \
  OPKILN_UNCALLED(at);                                 \
  OPKILN_UNCALLED(back);                               \
  OPKILN_UNCALLED(front)
#define OPKILN_POINTER(Element)                        \
  typedef remove_extent_t<Element> element_type;       \
  element_type *get() const noexcept;                  \
  template <class _Own = Element>                      \
  opkiln_absent_t<_Own> operator->() const;            \
  explicit operator bool() const noexcept;             \
  template <class _Own = Element>                      \
  opkiln_absent_t<_Own> operator*() const;             \
  template <class _Index>                              \
  opkiln_absent_t<_Index> operator[](_Index &&) const; \
  OPKILN_UNCALLED(reset);                              \
  OPKILN_UNCALLED(swap)

#if _GLIBCXX_USE_CXX11_ABI
#define OPKILN_BEGIN_ABI inline namespace __cxx11 {
#define OPKILN_END_ABI }
#else
#define OPKILN_BEGIN_ABI
#define OPKILN_END_ABI
#endif

namespace std {

// Enables a member for an argument that is not of its own class.
template <class _Own, class _Other>
using opkiln_if_other = enable_if_t<!is_convertible_v<decay_t<_Other> *, const _Own *>, int>;
// Whether a class's comparisons are noexcept.
template <class _Tp>
inline constexpr bool opkiln_is_quiet = false;

template <class _Tp>
class shared_ptr;
// Whether its copies are noexcept.
template <class _Tp>
inline constexpr bool opkiln_is_shared = false;
template <class _Tp>
inline constexpr bool opkiln_is_shared<shared_ptr<_Tp>> = true;

class exception;
class logic_error;
class invalid_argument;
class out_of_range;
class runtime_error;
class range_error;
class bad_alloc {
 public:
  bad_alloc() noexcept;
  virtual ~bad_alloc();
  virtual const char *what() const noexcept;
};

template <class _Tp>
class allocator {
 public:
  typedef _Tp value_type;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  typedef _Tp *pointer;
  typedef const _Tp *const_pointer;
  typedef _Tp &reference;
  typedef const _Tp &const_reference;
  typedef true_type is_always_equal, propagate_on_container_move_assignment;
  template <class _Other>
  struct rebind {
    typedef allocator<_Other> other;
  };
  allocator() noexcept;
  allocator(const allocator &) noexcept;
  template <class _Other>
  allocator(const allocator<_Other> &) noexcept;
  ~allocator();
  OPKILN_UNCALLED(address);
  OPKILN_UNCALLED(allocate);
  OPKILN_UNCALLED(construct);
  OPKILN_UNCALLED(deallocate);
  OPKILN_UNCALLED(destroy);
  OPKILN_UNCALLED(max_size);
};
template <class _Tp, class _Other>
bool operator==(const allocator<_Tp> &, const allocator<_Other> &) noexcept;
template <class _Tp, class _Other>
bool operator!=(const allocator<_Tp> &, const allocator<_Other> &) noexcept;

template <class _Tp>
struct hash {
  static_assert(is_arithmetic_v<_Tp> || is_enum_v<_Tp> || is_pointer_v<_Tp>,
                "which other types have a hash is not known here");
  static_assert(is_enum_v<_Tp> || is_same_v<_Tp, remove_cv_t<_Tp>>, "a const number has no hash");
  typedef size_t result_type;
  typedef _Tp argument_type;
  size_t operator()(_Tp) const noexcept;
};
template <class _Char>
struct char_traits;

template <class _Char, class _Traits = char_traits<_Char>>
class basic_string_view;
typedef basic_string_view<char> string_view;

OPKILN_BEGIN_ABI
template <class _Char, class _Traits = char_traits<_Char>, class _Alloc = allocator<_Char>>
class basic_string {
  static_assert(is_empty_v<_Alloc>, "an allocator with state changes the size");
  OPKILN_OWNER(basic_string, _GLIBCXX_USE_CXX11_ABI ? 4 : 1);
  OPKILN_COPYABLE(basic_string);
  OPKILN_SEQUENCE(_Char);
  OPKILN_OTHER_CONSTRUCTORS(basic_string, (is_convertible_v<_Plain, const _Char *>), false);
  basic_string(const _Char *);
  basic_string(initializer_list<_Char>);
  typedef _Traits traits_type;
  static constexpr size_t npos = -1;
  const _Char *c_str() const noexcept;
  size_t length() const noexcept;
  template <class _Other>
  opkiln_absent_t<_Other> operator+=(_Other &&);
  OPKILN_UNCALLED(append);
  OPKILN_UNCALLED(compare);
  OPKILN_UNCALLED(copy);
  OPKILN_UNCALLED(find);
  OPKILN_UNCALLED(find_first_not_of);
  OPKILN_UNCALLED(find_first_of);
  OPKILN_UNCALLED(find_last_not_of);
  OPKILN_UNCALLED(find_last_of);
  OPKILN_UNCALLED(replace);
  OPKILN_UNCALLED(rfind);
  OPKILN_UNCALLED(substr);
};
OPKILN_END_ABI
template <class... _Params>
inline constexpr bool opkiln_is_quiet<basic_string<_Params...>> = true;
OPKILN_ORDERED(basic_string);
template <class... _Params>
opkiln_absent_t<_Params...> operator+(const basic_string<_Params...> &,
                                      const basic_string<_Params...> &);
OPKILN_MIX(basic_string, +);
typedef basic_string<char> string;
template <class... _Params>
struct hash<basic_string<_Params...>> {
  typedef size_t result_type;
  typedef basic_string<_Params...> argument_type;
  size_t operator()(const argument_type &) const noexcept;
};

class ios_base;
#define OPKILN_STREAM(name)                                  \
  template <class _Char, class _Traits = char_traits<_Char>> \
  class basic_##name;                                        \
  typedef basic_##name<char> name
OPKILN_STREAM(istream);
OPKILN_STREAM(ostream);
OPKILN_STREAM(iostream);
OPKILN_STREAM(ifstream);
OPKILN_STREAM(ofstream);
OPKILN_STREAM(fstream);
OPKILN_STREAM(istringstream);
OPKILN_STREAM(ostringstream);
OPKILN_STREAM(stringstream);
#undef OPKILN_STREAM

template <class _Tp>
struct default_delete {
  default_delete() = default;
  template <class _Other, enable_if_t<!is_same_v<_Tp, _Other>, int> = 0,
            class = opkiln_absent_t<_Other>>
  default_delete(const default_delete<_Other> &);
  OPKILN_UNCALLED(operator());
};

template <class _Tp, class _Deleter = default_delete<_Tp>>
class unique_ptr {
  static_assert(is_empty_v<_Deleter> || is_pointer_v<_Deleter>, "the deleter changes the size");
  OPKILN_OWNER(unique_ptr, is_pointer_v<_Deleter> ? 2 : 1);
  OPKILN_POINTER(_Tp);
  template <class _Own = _Deleter, enable_if_t<!is_pointer_v<_Own>, int> = 0>
  unique_ptr(nullptr_t = nullptr) noexcept;
  OPKILN_OTHER_CONSTRUCTORS(unique_ptr, (is_same_v<_Plain, nullptr_t>), false);
  OPKILN_CONVERTS(unique_ptr, unique_ptr);
  typedef element_type *pointer;
  typedef _Deleter deleter_type;
  pointer release() noexcept;
  OPKILN_UNCALLED(get_deleter);
};
OPKILN_ORDERED(unique_ptr);

template <class _Tp>
class shared_ptr {
  OPKILN_OWNER(shared_ptr, 2);
  OPKILN_COPYABLE(shared_ptr);
  OPKILN_POINTER(_Tp);
  shared_ptr(nullptr_t) noexcept;
  OPKILN_OTHER_CONSTRUCTORS(shared_ptr, (is_same_v<_Plain, nullptr_t>), false);
  OPKILN_CONVERTS(shared_ptr, shared_ptr);
  OPKILN_CONVERTS(shared_ptr, unique_ptr);
  typedef opkiln_absent<_Tp> weak_type;
  long use_count() const noexcept;
  bool unique() const noexcept;
  OPKILN_UNCALLED(owner_before);
};
template <class _Tp>
inline constexpr bool opkiln_is_quiet<shared_ptr<_Tp>> = true;
OPKILN_ORDERED(shared_ptr);

}  // namespace std
