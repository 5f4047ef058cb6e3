// The first error in the output of GCC, Clang, NVRTC or nvcc, and the places that led to it.
#pragma once

#include "base/text.h"

typedef struct {
  char *file;
  int line;
  gboolean include;  // an #include on the way, and not a use of a template or a macro
} Place;

typedef struct {
  char *message;
  Strings *notes;     // such as why each overload does not fit
  GPtrArray *places;  // Place: the error's own, then the others from the nearest outwards
} CompilerError;

// NULL where the output holds no error with a file and a line.
CompilerError *compiler_error_parse(const char *output);
// The error on one of the output's `lines`, or NULL.
CompilerError *compiler_error_at(const Strings *lines, guint row);
// The output's non-empty lines, each cut to a length that is quick to search.
Strings *compiler_error_lines(const char *output);
// The name that an error's message says is not declared, or NULL.
char *compiler_error_unknown_name(const char *message);
// Likewise, or the member that it says a class or a namespace lacks.
char *compiler_error_missing_name(const char *message);
void compiler_error_free(CompilerError *error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompilerError, compiler_error_free)
