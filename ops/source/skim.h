// A skim of one source file, which runs no compiler: one run of tokens with the user's headers
// inlined, the #if branches resolved that the file's own macros decide, and macros that hide
// declarations expanded. It serves to choose a folder's files, a precompiled header and the notes,
// also where there is no compiler. No compiler reads it; see staging.h.
#pragma once

#include "ops/source/framework.h"
#include "ops/source/macros.h"
#include "ops/source/snapshot.h"

typedef struct {
  const Strings *includes;  // -I folders
  const Strings *implied;   // searched last, for "quoted" names only
  const Strings *defines;   // "NAME" or "NAME=value", as after -D
  Framework framework;      // what the file is written for
  gboolean cuda;            // whether the file is CUDA, whatever it is called
  gboolean cxx;             // whether the file is C++, though its name ends in .c
  const Strings *forced;    // headers read ahead of the file; may be NULL
  // Words, or NULL. With them, every macro whose definition is certain is expanded, except these.
  const char *unexpanded;
} SkimOptions;

struct Skim {
  const SourceFile *file;   // the source; the snapshot owns it
  gboolean cuda;            // whether it is CUDA, by the options, its name or its text
  gboolean c;               // whether it is C: so named, and not C++ by the options or its text
  gboolean uses_framework;  // whether one of `headers` is the framework's
  Tokens *tokens;           // its text, with the directives that are left to the compiler
  Macros *macros;           // as they stand at the end of the file
  GStringChunk *pool;       // the texts of tokens that are in no file
  Strings *headers;         // included by name, and left to the compiler
  Strings *tested;          // names in the #if lines that the skim cannot decide
  Strings *leading;         // "NAME=value" for each #define before the framework's first header
  Strings *leading_unsure;  // names defined or undefined there in a way that may not hold
  Strings *bridges;         // each bridge used, with its first place and its reason
};

Skim *skim_scan(Snapshot *snapshot, const char *path, const SkimOptions *options, GError **error);
void skim_free(Skim *skim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Skim, skim_free)

// The first of the user's own tokens that is one of `words`, or TOKEN_NONE.
int skim_find(const Skim *skim, const char *words);
// Whether one of the headers left to the compiler is in `words`.
gboolean skim_includes(const Skim *skim, const char *words);
// The strings in `MACRO("...")`. With `certain`, those under an undecided #if are left out.
Strings *skim_string_arguments(const Skim *skim, const char *macro, gboolean certain);
// Notes that a bridge was used at a token.
void skim_note_bridge(Skim *skim, const Token *where, const char *name, const char *reason);
