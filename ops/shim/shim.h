// Handles a script's call of nvcc or g++, if it is for a TensorFlow op library.
#pragma once

#include "ops/tensorflow/environment.h"

typedef enum {
  SHIM_FAILED,  // `error` is set
  SHIM_DONE,    // its files are written
  SHIM_PASS,    // the real compiler should take it
} ShimOutcome;

// The first of the `arguments` is the compiler's name. What the compiler would print goes to `out`.
ShimOutcome shim_handle(const Caller *caller, Environment *environment, const Strings *arguments,
                        GString *out, GError **error);
