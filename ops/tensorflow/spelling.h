// The text of C++ names: what they are called, how two differ, and how to show them briefly.
#pragma once

#include <glib.h>

// Writes to `key` the qualified name that a symbol starts with, up to its first template argument.
// What differs between builds of TensorFlow is left out, so one function has one key.
void spelling_key(const char *symbol, GString *key);

typedef enum {
  DIFFERS_IN_MANGLING = 0,  // the same declaration, encoded another way
  DIFFERS_IN_ABI = 1,
  DIFFERS_IN_STANDARD = 2,
  DIFFERS_IN_RELEASE = 4,
  DIFFERS_IN_SIGNATURE = 8,  // none of the above accounts for it
} Difference;

// The fewest differences that account for two symbols with one key.
int spelling_compare(const char *wanted, const char *offered);
// A symbol's C++ spelling, shortened; the symbol itself where it has none.
char *spelling_of(const char *symbol);
// A compiler's message without its deepest template arguments, where it is long.
char *spelling_shorten(const char *text);
