// Python packages that bring ops, each built for one TensorFlow.
#pragma once

#include "ops/diagnose/finding.h"

typedef struct {
  const char *module;    // as it is imported
  const char *ops;       // the names of its ops, as words_have reads them
  const char *matching;  // how to get the release for a given TensorFlow
} Companion;

// The package that registers an op, or NULL.
const Companion *companion_of_op(const char *op);
// The installed package that a library's path lies in, as it is imported; or NULL.
char *companion_module(const char *path);
// Where the library at `path` is a package's, a mismatch with TensorFlow is mended by installing,
// so that fix is put first.
void companion_advise(const char *path, Findings *findings);
