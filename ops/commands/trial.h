// For `opkiln doctor`: builds a small op, and loads and runs it in a child of the caller's Python.
#pragma once

#include "ops/compile/compile.h"

// What trial/run_op.py prints, and what its log says.
typedef struct {
  int gpus;           // how many TensorFlow sees
  Strings *devices;   // where the op gave the right numbers
  char *failure;      // NULL where there was none
  Strings *unloaded;  // the CUDA libraries that TensorFlow could not open
  char *log;          // of a failure
} Trial;
SCHEMA_DECLARE(Trial, trial)

BuiltLibrary *trial_build(const Caller *caller, Environment *environment, gboolean cuda,
                          GError **error);
// Imports TensorFlow and runs the op in `library`, which may be NULL. Fails where TensorFlow does
// not start.
Trial *trial_run(const Caller *caller, const Python *python, const BuiltLibrary *library,
                 GError **error);
