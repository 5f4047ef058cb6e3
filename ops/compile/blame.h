// Decides whether a compiler's error on a view is the user's, or may be the split's.
#pragma once

#include "ops/compile/host_flags.h"
#include "ops/split/syntax.h"

// One pass over a CUDA file, parsed.
typedef struct {
  Workshop *workshop;
  const Part *part;
  const Strings *archs;  // all that the file is built for
  const char *arch;      // of this pass; NULL for the host's
  Program *program;
  Syntax *syntax;
} Reading;

// `error` is diagnose_failure's for the reading's view. Unless nvcc would surely refuse the code
// too, a FAULT_COMPILE becomes a FAULT_WANTS_NVCC.
void blame_review(const Reading *reading, GError **error);
