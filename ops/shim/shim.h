// Handles a script's call of nvcc or g++, if it is for a TensorFlow op library.
#pragma once

#include "ops/tensorflow/environment.h"

typedef enum {
  SHIM_FAILED,  // `error` is set
  SHIM_DONE,    // its files are written
  SHIM_PASS,    // the real compiler should take it
} ShimOutcome;

// What goes back to the shim. The caller makes `out` and `command`, and frees all three.
typedef struct {
  GString *out;      // what the compiler would print
  Strings *command;  // with SHIM_PASS: empty, or the real compiler's call to run in place of this
  char *receipt;     // with SHIM_PASS: NULL, or what to ask again with once that has succeeded
} ShimReply;

// The first of the `arguments` is the real compiler's path, or its name.
ShimOutcome shim_handle(const Caller *caller, Environment *environment, const Strings *arguments,
                        ShimReply *reply, GError **error);
