// The messages of compilers, linkers and CUDA that opkiln knows, each with its cause and fix.
#pragma once

#include "base/fault.h"

typedef struct {
  const char *cause;
  const char *pattern;
  const char *meaning, *fix;  // \1 stands for the pattern's first group
  FaultKind kind;
} Symptom;

// Each table ends with a row of zeros.
extern const Symptom kMachineSymptoms[];  // anywhere in a failed tool's output
extern const Symptom kSourceSymptoms[];   // in the text of a compiler's error
extern const Symptom kRunSymptoms[];      // in a traceback

// Adds the finding for the first row that matches `text`, and returns the row; or NULL.
const Symptom *symptom_find(const Symptom *table, const char *text, json_t *findings);

// Whether an error or a note of Clang's is about something that g++ -fpermissive lets pass.
gboolean symptom_is_clang_only(const char *message);
