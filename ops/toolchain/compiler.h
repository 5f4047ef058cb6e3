// The host compiler.
#pragma once

#include "ops/caller.h"

typedef enum { FAMILY_ANY, FAMILY_GCC, FAMILY_CLANG } CompilerFamily;
extern const char *const kCompilerFamilyNames[];

typedef struct {
  char *path;
  Strings *command;       // `path`, and the arguments that CXX gives it
  CompilerFamily family;  // never FAMILY_ANY, unless there is a `problem`
  char *version;          // as "12.2"
  int major;
  char *identity;         // a digest of its words, their files, its macros and include folders
  Strings *includes;      // its own include folders, in the order of its search
  Strings *library_dirs;  // likewise for -l
  char *where;            // what named it: "--cxx", "CXX" or "PATH"
  char *problem;          // why it cannot be used; NULL in what compiler_find returns
} Compiler;
SCHEMA_DECLARE(Compiler, compiler)

// The compiler that --cxx names, else CXX, else the fastest one installed. With a `family` it fails
// where the user named one of another. `rejected` gets a line for each unusable candidate.
Compiler *compiler_find(const Caller *caller, CompilerFamily family, Strings *rejected,
                        GError **error);
