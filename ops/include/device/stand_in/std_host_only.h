// Every standard header that Eigen or cub includes is a one-line file that leads here. Their host
// functions must parse, so what those name is declared. Nothing is defined: a kernel that reaches
// one of these fails to compile.
#pragma once

#include "std_algorithm.h"
#include "std_array.h"
#include "std_complex.h"
#include "std_functional.h"
#include "std_limits.h"
#include "std_tuple.h"

long double fminl(long double, long double);
long double fmaxl(long double, long double);

namespace std {

void *realloc(void *, size_t);
void *memmove(void *, const void *, size_t);
int rand();
void abort();

struct bad_alloc {};
struct nothrow_t {};
struct string {
  string();
  string(const char *);
};
class ostream;

template <class T>
struct allocator;
template <class T>
struct atomic {};
template <class T>
struct hash {
  size_t operator()(const T &) const;
};
template <class T, class Allocator = allocator<T>>
class vector;
template <class T, class Deleter = void>
class unique_ptr;
template <class T>
class shared_ptr;
template <class Iterator>
class reverse_iterator;

#define OPKILN_HOST_ONLY(name) \
  template <class... Args>     \
  void name(Args &&...) = delete;
OPKILN_HOST_ONLY(copy)
OPKILN_HOST_ONLY(destroy_at)
OPKILN_HOST_ONLY(fill)
OPKILN_HOST_ONLY(fill_n)
OPKILN_HOST_ONLY(swap_ranges)
OPKILN_HOST_ONLY(move_backward)
#undef OPKILN_HOST_ONLY

}  // namespace std
