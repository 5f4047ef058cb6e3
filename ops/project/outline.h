// What one source file offers to a library and asks of it, as far as its tokens tell.
#pragma once

#include "ops/split/token.h"

typedef struct {
  char *name;    // of the function or variable; for a member, of its class
  char *key;     // the whole declarator, without the names of parameters
  char *space;   // the innermost namespace, or ""
  char *header;  // for a need, the header that declares it; NULL for the source itself
  // A type or a template, which several files may each define a part of. Other symbols have one
  // definition in a library.
  gboolean open;
} Symbol;

typedef struct {
  Strings *ops;          // names of the ops that it registers
  Strings *kernels;      // names of the ops that it registers kernels for
  Strings *guesses;      // what such a name may be, where macros hide it
  gboolean has_ops;      // whether it registers an op, even under a name that is hidden
  gboolean has_kernels;  // likewise, a kernel
  gboolean has_main;     // whether it defines main() outside any undecided #if
  gboolean opaque;       // a macro that was not expanded, or a limit, may hide a definition
  GPtrArray *defines;    // Symbol: what other files can link to
  GPtrArray *needs;      // Symbol: what it declares and leaves to others
  GHashTable *defines_by_name, *needs_by_name;  // see outline_defines and outline_needs
  GHashTable *mentions;  // the names in its own text, and in its headers' bodies and macros
} Outline;

// `tokens` has the file's headers inlined. A token's file name tells a source from a header.
Outline *outline_read(const Tokens *tokens);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

// Those of `defines`, and of `needs`, that have this name, without repeats; NULL for none.
const GPtrArray *outline_defines(const Outline *outline, const char *name);
const GPtrArray *outline_needs(const Outline *outline, const char *name);
