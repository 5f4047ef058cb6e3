// What to do about a compiler's error at one of the user's lines, which need not be a wrong line.
#pragma once

#include "ops/diagnose/compiler_error.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"
#include "ops/tensorflow/installation.h"

typedef struct {
  Surroundings *surroundings;
  const TensorFlow *tensorflow;  // may be NULL
  const CompilerError *error;
  const SourceFile *file;       // the user's file nearest to the error
  int line;                     // in it
  const char *standard_header;  // see Diagnosis
  gboolean in_library;  // the compiler saw the error in a library's code, which that line uses
} LineError;

// Adds a finding, and returns TRUE, where the cause is a macro that this build lacks.
gboolean line_error_find_macro(const LineError *at, Findings *findings);
// The standard header that declares the name which the error misses, or NULL.
const char *line_error_standard_header(const CompilerError *error);
// The fix for any other.
char *line_error_fix(const LineError *at);
