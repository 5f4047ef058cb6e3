// A command line of nvcc's or g++'s, sorted into what matters for an op library. Reads no file.
#pragma once

#include "ops/compile/spec.h"

// Of several on one line, the later in this list wins, as in the compilers.
typedef enum {
  CALL_PROGRAM,
  CALL_SHARED,
  CALL_DEVICE_LINK,
  CALL_COMPILE,
  CALL_CHECK,  // -fsyntax-only
  CALL_PREPROCESS,
  CALL_DEPEND,
  CALL_OTHER,  // assembly, PTX, help and such
  CALL_LIST_ARCHS,
  CALL_LIST_CODES,
  CALL_VERSION,
} CallMode;

// Paths are as they were written.
typedef struct {
  gboolean nvcc;
  CallMode mode;
  char *output;
  Strings *sources;
  Strings *cuda_sources;  // those of them that `-x cu` applies to
  Strings *cxx_sources;   // those that are C++ whatever their names, by `-x c++` or a C++ driver
  Strings *inputs;        // all other files
  Strings *includes, *forced, *defines, *libraries, *library_dirs;
  Strings *run_paths;                  // after -rpath
  Strings *host_flags, *device_flags;  // as in Source
  Strings *stale;                      // flags that opkiln overrules
  Strings *unknown;                    // flags that are not in the table
  Strings *unsupported;  // flags that change the code in a way that no LibrarySpec holds
  DebugInfo debug_info;  // by nvcc's -lineinfo or -G
  gboolean position_independent;
  gboolean sets_abi;          // it chooses the ABI of libstdc++
  gboolean names_tensorflow;  // a flag that only TensorFlow code is given
  gboolean writes_depends;
  char *depend_file, *depend_target;
  char *incomplete;  // a last flag that lacks its value, or NULL
} CompilerCall;

// The first of the `arguments` is the compiler's name.
CompilerCall *call_parse(const Strings *arguments);
void call_free(CompilerCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompilerCall, call_free)
