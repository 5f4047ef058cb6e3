// What the files that serve one call share.
#pragma once

#include "ops/compile/spec.h"
#include "ops/shim/shim.h"
#include "ops/source/skim.h"
#include "ops/targets/call.h"

typedef struct {
  const Caller *caller;
  Environment *environment;
  const Strings *arguments;  // with option files expanded
  const CompilerCall *call;
  LibrarySpec *spec;         // the call's own sources
  GPtrArray *skims;          // one for each of them
  Strings *corrected;        // the stale flags
  gboolean tensorflow;       // whether a source includes its op headers
  gboolean other_framework;  // likewise for another framework's
  gboolean refused;          // whether real_compiler_refuses was found to hold
  ShimReply *reply;
} Shim;

static inline ShimOutcome shim_outcome(gboolean done) { return done ? SHIM_DONE : SHIM_FAILED; }
// Fails on a call that opkiln cannot carry out as it is written.
gboolean shim_check_call(const CompilerCall *call, GError **error);

// compiling.c
ShimOutcome compiling_serve(Shim *shim, GError **error);
// Writes a deferred object. `source` and `skim` are NULL for that of a device link.
gboolean compiling_defer(const Shim *shim, const char *object, const char *source, const Skim *skim,
                         GError **error);

// linking.c
ShimOutcome linking_serve(Shim *shim, GError **error);

// nvcc_answers.c
// Whether the call is a question about nvcc itself, which opkiln answers where there is none.
gboolean nvcc_answers_has(const CompilerCall *call);
ShimOutcome nvcc_answers_serve(const Shim *shim, GError **error);

// real_compiler.c
// The program that a shim of this name stands for, or NULL.
char *real_compiler_find(const Caller *caller, const char *name);
gboolean real_compiler_exists(const Shim *shim);
// Whether the real nvcc rejects the call's flags, in a project that has TensorFlow ops.
gboolean real_compiler_refuses(const Shim *shim);
// Whether the folder of one of the call's sources holds a TensorFlow op.
gboolean real_compiler_is_beside_op(const Shim *shim);
// Appends the host compiler that nvcc would run: CXX, or else g++.
void real_compiler_add_host(const Shim *shim, Strings *command);
// The folder that `opkiln run` has made to look like a CUDA toolkit, or NULL outside it.
char *real_compiler_toolkit(const Shim *shim);
