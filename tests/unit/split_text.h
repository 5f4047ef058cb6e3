// Small programs for the splitter, as preprocessed text.
#pragma once

#include "base/text.h"

#define TOP "# 1 \"op.cu\"\n"
#define KERNEL(body) " __global__ void k() { " body " }"

static inline char *without_spaces(const char *text) {
  g_autoptr(Strings) words = strings_split(text, " \n");
  return strings_join(words, "");
}
