// Decides whether a compiler's error on a view is the user's, or may be the split's.
#pragma once

#include "ops/compile/host_flags.h"
#include "ops/split/syntax.h"

// One pass over a CUDA file, parsed.
typedef struct {
  const Toolset *toolset;
  const TranslationUnit *unit;
  const Strings *archs;  // all that the file is built for
  const char *arch;      // of this pass; NULL for the host's
  Program *program;
  Syntax *syntax;
  TextMap *paths;                 // see line_tables.h
  struct Inspection *inspection;  // gets what it asks for of this pass; usually NULL
} ParsedPass;

// `error` is from compiling the pass's view. Unless nvcc would surely refuse the code too, it gets
// a fallback.
void blame_review(const ParsedPass *pass, GError **error);
