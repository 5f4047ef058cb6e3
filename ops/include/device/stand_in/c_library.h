// The C library's types, as 64-bit Linux has them.
#pragma once

#define OPKILN_INTEGER(width, Signed, Fast)      \
  typedef signed Signed int##width##_t;          \
  typedef unsigned Signed uint##width##_t;       \
  typedef signed Signed int_least##width##_t;    \
  typedef unsigned Signed uint_least##width##_t; \
  typedef signed Fast int_fast##width##_t;       \
  typedef unsigned Fast uint_fast##width##_t;
#define OPKILN_INTEGERS            \
  OPKILN_INTEGER(8, char, char)    \
  OPKILN_INTEGER(16, short, long)  \
  OPKILN_INTEGER(32, int, long)    \
  OPKILN_INTEGER(64, long, long)   \
  typedef long intptr_t, intmax_t; \
  typedef unsigned long uintptr_t, uintmax_t;

OPKILN_INTEGERS
typedef long ssize_t, off_t;
typedef struct _IO_FILE FILE;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace std {
OPKILN_INTEGERS
using ::clock_t;
using ::FILE;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}  // namespace std

// Under NVRTC, libcu++ has a time_t of another type, so this one waits to be named.
#ifdef OPKILN_USE_TIME
typedef long time_t;
namespace std {
using ::time_t;
}
#endif

#undef OPKILN_INTEGERS
#undef OPKILN_INTEGER
