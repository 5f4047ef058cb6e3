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

// The members by which traits commonly know a container or a smart pointer.
#define OPKILN_CONTAINER(...)     \
  typedef __VA_ARGS__ value_type; \
  typedef size_t size_type;       \
  class iterator;                 \
  class const_iterator;           \
  iterator begin();               \
  iterator end();                 \
  const_iterator begin() const;   \
  const_iterator end() const;     \
  size_t size() const;            \
  bool empty() const
#define OPKILN_SEQUENCE(Element)           \
  OPKILN_CONTAINER(Element);               \
  Element *data();                         \
  const Element *data() const;             \
  Element &operator[](size_t);             \
  const Element &operator[](size_t) const; \
  void push_back(const Element &);         \
  void resize(size_t)
#define OPKILN_POINTER(Element)                  \
  typedef remove_extent_t<Element> element_type; \
  element_type *get() const;                     \
  element_type *operator->() const;              \
  explicit operator bool() const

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
  size_t operator()(const _Tp &) const;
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
  const _Char *c_str() const;
};
OPKILN_END_ABI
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
};

template <class _Tp>
class shared_ptr {
  OPKILN_OWNER(shared_ptr, 2);
  OPKILN_COPYABLE(shared_ptr);
  OPKILN_POINTER(_Tp);
  shared_ptr(nullptr_t);
};

}  // namespace std
