// A skim of one source file, which runs no compiler: one run of tokens with the user's headers
// inlined, the #if branches resolved that the file's own macros decide, and macros that hide
// declarations expanded. It serves to choose a folder's files, a precompiled header and the notes,
// also where there is no compiler. No compiler reads it; see staging.h.
#pragma once

#include "ops/source/macros.h"
#include "ops/source/snapshot.h"

typedef struct {
  const Strings *includes;  // -I folders
  const Strings *implied;   // searched last, for "quoted" names only
  const Strings *defines;
  const char *tensorflow;  // TensorFlow's include folder; NULL to leave its headers alone
  gboolean gpu;            // whether GOOGLE_CUDA is defined
  gboolean cuda;           // whether the file is CUDA, whatever it is called
  const Strings *forced;   // headers read ahead of the file; may be NULL
} UnitOptions;

typedef struct {
  const SourceFile *file;
  gboolean cuda;
  gboolean uses_tensorflow;
  Tokens *tokens;
  Macros *macros;
  GStringChunk *pool;
  Strings *headers;         // included by name, and left to the compiler
  Strings *tested;          // names that #if lines test and the unit does not define
  Strings *leading;         // "NAME=value" for each #define before TensorFlow's first header
  Strings *leading_unsure;  // names defined or undefined there in a way that may not hold
  Strings *bridges;         // each bridge used, with its first place and its reason
} Unit;

Unit *unit_scan(Snapshot *snapshot, const char *path, const UnitOptions *options, GError **error);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

// The first of the user's own tokens that is one of `words`, or TOKEN_NONE.
int unit_find(const Unit *unit, const char *words);
// Whether one of the headers left to the compiler is in `words`.
gboolean unit_includes(const Unit *unit, const char *words);
// The strings in `MACRO("...")`. With `certain`, those under an undecided #if are left out.
Strings *unit_string_arguments(const Unit *unit, const char *macro, gboolean certain);
// Notes that a bridge was used at a token.
void unit_note_bridge(Unit *unit, const Token *where, const char *name, const char *reason);
