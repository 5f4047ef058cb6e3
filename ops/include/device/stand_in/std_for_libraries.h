// Every standard header that Eigen or CUDA's libraries include is a one-line file that leads here.
// Their host functions must parse, so what those name is declared, and nothing is defined.
#pragma once

#include "c_constants.h"
#include "std_complex.h"
#include "std_containers.h"
#include "std_tuple.h"

long double fminl(long double, long double);
long double fmaxl(long double, long double);

namespace std {

void *realloc(void *, size_t);
void *memmove(void *, const void *, size_t);
int rand();
void abort();

struct nothrow_t {};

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
