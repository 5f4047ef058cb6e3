// What most headers of the C++ library bring: strings, streams, exceptions and smart pointers.
// They are for host declarations that stay in a device view. A class that is complete here has
// libstdc++'s size and alignment, and no member function is defined, so device code that uses one
// does not link. A user's macros are in force here, hence the reserved names.
#pragma once

// The special members of a class that owns memory, and its size in words.
#define OPKILN_OWNER(name, words)    \
  void *__storage[words];            \
                                     \
 public:                             \
  name(name &&) noexcept;            \
  name &operator=(name &&) noexcept; \
  ~name()
#define OPKILN_COPYABLE(name) \
  name();                     \
  name(const name &);         \
  name &operator=(const name &)

// A member function that cannot be called, even within a trait.
#define OPKILN_UNCALLED(name) \
  template <class... _Passed> \
  opkiln_absent_t<_Passed...> name(_Passed &&...) const
// The comparisons of a class template, likewise declared for traits alone.
#define OPKILN_RELATE(name, op)              \
  template <class... _Params>                \
  bool operator op(const name<_Params...> &, \
                   const name<_Params...> &) noexcept(opkiln_is_string<name<_Params...>>)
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
#define OPKILN_SEQUENCE(Element)           \
  OPKILN_CONTAINER(Element);               \
  OPKILN_REVERSIBLE;                       \
  Element *data() noexcept;                \
  const Element *data() const noexcept;    \
  Element &operator[](size_t);             \
  const Element &operator[](size_t) const; \
  void push_back(const Element &);         \
  void pop_back();                         \
  void resize(size_t);                     \
  void resize(size_t, const Element &);    \
  void reserve(size_t);                    \
  void shrink_to_fit();                    \
  size_t capacity() const noexcept;        \
  OPKILN_UNCALLED(assign);                 \
  OPKILN_UNCALLED(at);                     \
  OPKILN_UNCALLED(back);                   \
  OPKILN_UNCALLED(front)
#define OPKILN_POINTER(Element)                                                    \
  typedef remove_extent_t<Element> element_type;                                   \
  element_type *get() const noexcept;                                              \
  element_type *operator->() const noexcept;                                       \
  explicit operator bool() const noexcept;                                         \
  template <class _Own = Element>                                                  \
  enable_if_t<!is_array_v<_Own>, _Own &> operator*() const;                        \
  template <class _Own = Element>                                                  \
  enable_if_t<is_array_v<_Own>, remove_extent_t<_Own> &> operator[](size_t) const; \
  OPKILN_UNCALLED(reset);                                                          \
  OPKILN_UNCALLED(swap)

#if _GLIBCXX_USE_CXX11_ABI
#define OPKILN_BEGIN_ABI inline namespace __cxx11 {
#define OPKILN_END_ABI }
#else
#define OPKILN_BEGIN_ABI
#define OPKILN_END_ABI
#endif

namespace std {

class exception;
class logic_error;
class invalid_argument;
class out_of_range;
class runtime_error;
class range_error;
class bad_alloc {
 public:
  bad_alloc();
  virtual ~bad_alloc();
};

template <class _Tp>
class allocator {
 public:
  typedef _Tp value_type;
  allocator();
  allocator(const allocator &);
  ~allocator();
};
template <class _Tp>
struct hash {
  // Which classes have a hash is not known here.
  template <class _Own = _Tp>
  typename conditional_t<is_scalar_v<_Own>, enable_if<true, size_t>, opkiln_absent<_Own>>::type
  operator()(const _Tp &) const noexcept;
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
  basic_string(const _Char *);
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
template <class _Tp>
inline constexpr bool opkiln_is_string = false;
template <class... _Params>
inline constexpr bool opkiln_is_string<basic_string<_Params...>> = true;
OPKILN_ORDERED(basic_string);
template <class... _Params, class _Other>
opkiln_absent_t<_Other> operator+(const basic_string<_Params...> &, const _Other &);
typedef basic_string<char> string;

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
struct default_delete {};

template <class _Tp, class _Deleter = default_delete<_Tp>>
class unique_ptr {
  static_assert(is_empty_v<_Deleter> || is_pointer_v<_Deleter>, "the deleter changes the size");
  OPKILN_OWNER(unique_ptr, is_pointer_v<_Deleter> ? 2 : 1);
  OPKILN_POINTER(_Tp);
  template <class _Own = _Deleter, enable_if_t<!is_pointer_v<_Own>, int> = 0>
  unique_ptr(nullptr_t = nullptr);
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
  shared_ptr(nullptr_t);
  typedef opkiln_absent<_Tp> weak_type;
  long use_count() const noexcept;
  bool unique() const noexcept;
  OPKILN_UNCALLED(owner_before);
};
OPKILN_ORDERED(shared_ptr);

}  // namespace std
