// What staging.c, which gathers the files, shares with staging_text.c, which writes them.
#pragma once

#include "ops/source/staging.h"

#define STAGING_DEPTH 8  // how many `..` a name that a macro makes may have
#define STAGING_QUESTION "opkiln_asks"

// A file that goes into the stage. staging_render makes a StagedFile of each.
typedef struct {
  guint number;            // its position in Staging.sources
  const SourceFile *file;  // NULL for a file of opkiln's making
  const char *name;        // the `file` of its tokens
  char *path;              // in the stage; NULL for the usual one, which its number gives
  guint folder;            // where in the -I folders an #include_next goes on
} StagedSource;

struct Staging {
  Snapshot *snapshot;   // where files are read from
  Skim *skim;           // of the source; it gets the notes on bridges
  SkimOptions options;  // the caller's, with owned copies of the folders and the features
  GPtrArray *sources;   // StagedSource; the first holds the command line
  GHashTable *by_path;  // a file's path -> StagedSource
  // Each file once, depth first. An #include is `<name>` for a system header, the StagedSource's
  // number for a staged file, and otherwise made by a macro.
  Tokens *raw;
  Tokens *bridged;         // `raw` with the bridges applied
  gboolean has_questions;  // see staging_has_questions
  GHashTable *answered;    // the questions, as text
  // "number:line" of an #include -> the StagedSource that its absolute name means, or NULL where it
  // has had a relative one.
  GHashTable *sites;
  gint64 tokens, bytes;  // of all the files so far
  int depth;             // how many files are being added
  GError *failure;       // the limit that they passed, or NULL
};

// Whether the `__has_include` at `at` is one whose name only the preprocessor can tell.
gboolean staging_is_question(const Tokens *tokens, int hash, int at);
// The folder in the stage that a source's own file is in, with its slash.
char *staging_folder(const Staging *staging, guint number);
