// The framework that a source is written for, as far as reading the source depends on it.
#pragma once

#include "base/text.h"

typedef struct {
  const char *include;      // its include folder; NULL to leave its headers alone
  const Strings *features;  // what its release has; may be NULL
  gboolean gpu;             // whether GPU kernels are built
} Framework;
