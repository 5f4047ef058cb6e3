// What staging.c, which gathers the files, shares with staging_text.c, which writes them.
#pragma once

#include "ops/source/staging.h"

#define STAGING_DEPTH 8  // how many `..` a name that a macro makes may have
#define STAGING_QUESTION "opkiln_asks"

typedef struct {
  guint number;
  const SourceFile *source;  // NULL for a file of opkiln's making
  const char *name;          // the `file` of its tokens
  char *path;                // in the stage; NULL for the usual one, which its number gives
  guint folder;              // where in the -I folders an #include_next goes on
} Member;

struct Staging {
  Snapshot *snapshot;
  Skim *skim;
  SkimOptions options;
  Strings *features;
  GPtrArray *members;   // Member; the first holds the command line
  GHashTable *by_path;  // a source's path -> Member
  // Each file once, depth first. An #include is `<name>` for a system header, the Member's number
  // for a staged file, and otherwise made by a macro.
  Tokens *raw;
  Tokens *bridged;
  gboolean has_questions;
  GHashTable *answered;  // the questions, as text
  GHashTable *sites;     // "number:line" of an #include -> the Member that its absolute name means,
                         // or NULL where it has had a relative one
};

// Whether the `__has_include` at `at` is one whose name only the preprocessor can tell.
gboolean staging_is_question(const Tokens *tokens, int hash, int at);
// The folder in the stage that a member's own file is in, with its slash.
char *staging_folder(const Staging *staging, guint number);
