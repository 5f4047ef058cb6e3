// The messages of compilers, linkers and CUDA that opkiln knows, each with its cause and fix.
#pragma once

#include "ops/diagnose/finding.h"

// What linkers say of a -l that they cannot resolve. Its group is the library's name.
#define SYMPTOM_NO_LIBRARY                                                                     \
  "(?:(?i:can ?no?t|can'?t|could ?n[o']t) find|unable to find library|library not found for) " \
  "?-l:?([\\w.+-]*[\\w+])"

// What nvcc and ptxas say of an architecture that they do not know. Its group is the name.
#define UNKNOWN_ARCH(number)                                                         \
  "(?:Unsupported gpu architecture|Value(?= \\S+ is not defined for option 'gpu-)) " \
  "'?((?:compute|sm)_" number ")\\b"

// A text that has to do with an op.
#define ABOUT_AN_OP "(?i)load_(?:op_)?library|custom.op|shape_inference|OpKernel|\\.so\\b"

typedef struct {
  const char *cause;          // the Finding's; docs/troubleshooting.md lists them
  const char *pattern;        // a regular expression
  const char *meaning, *fix;  // \1 and \2 stand for the pattern's groups
  FaultKind kind;             // of a build that fails so; it sets the exit status
  const char *with, *unless;  // what the text must also match, and must not; or NULL
  gboolean last_resort;       // it often follows from another error, so counts only without one
} Symptom;

// Each table ends with a row of zeros. Of the rows for one cause, the narrowest comes first.
extern const Symptom kToolSymptoms[];    // anywhere in a failed tool's output
extern const Symptom kSourceSymptoms[];  // in the text of a compiler's error
// These are for pasted text, since a build by opkiln chooses its own tools and flags.
extern const Symptom kScriptSymptoms[];  // anywhere in the log of a build script
extern const Symptom kFlagSymptoms[];    // in a compiler's error, as "PATH: MESSAGE"
extern const Symptom kRunSymptoms[];     // anywhere in a program's output
extern const Symptom kKernelSymptoms[];  // likewise, about the call of an op

// Adds the row's finding if it matches `text`, and returns that; or NULL.
Finding *symptom_try(const Symptom *row, const char *text, Findings *findings);
// Adds the finding for the first row that matches `text`, and returns the row; or NULL.
const Symptom *symptom_find(const Symptom *table, const char *text, Findings *findings);

// Whether an error or a note of Clang's is about something that g++ -fpermissive lets pass.
gboolean symptom_is_clang_only(const char *message);
