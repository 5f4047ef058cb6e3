// The messages of compilers, linkers and CUDA that opkiln knows, each with its cause and fix.
#pragma once

#include "ops/diagnose/finding.h"

// What linkers say of a -l that they cannot resolve. Its group is the library's name.
#define SYMPTOM_NO_LIBRARY "(?:cannot find|unable to find library) -l:?([\\w.+-]+)"

typedef struct {
  const char *cause;          // the Finding's; docs/troubleshooting.md lists them
  const char *pattern;        // a regular expression
  const char *meaning, *fix;  // \1 stands for the pattern's first group
  FaultKind kind;             // of a build that fails so; it sets the exit status
} Symptom;

// Each table ends with a row of zeros.
extern const Symptom kToolSymptoms[];    // anywhere in a failed tool's output
extern const Symptom kSourceSymptoms[];  // in the text of a compiler's error
extern const Symptom kRunSymptoms[];     // in a traceback

// Adds the finding for the first row that matches `text`, and returns the row; or NULL.
const Symptom *symptom_find(const Symptom *table, const char *text, Findings *findings);

// Whether an error or a note of Clang's is about something that g++ -fpermissive lets pass.
gboolean symptom_is_clang_only(const char *message);
