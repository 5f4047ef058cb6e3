// The user's files as one build saw them. Each is read once, so every view of it agrees.
#pragma once

#include "ops/split/token.h"

typedef struct {
  char *path;        // absolute
  char *real;        // with links resolved: the file's identity for #pragma once
  char *name;        // as messages and keys give it, with no absolute part
  char *bytes;       // its content, with a 0 after it
  size_t size;       // of the content, in bytes
  Tokens *tokens;    // of the content; their `file` is `name`
  gboolean foreign;  // one of the framework's headers
} SourceFile;

typedef struct {
  char *root;           // names are relative to this folder
  GPtrArray *files;     // SourceFile, in the order of first use
  GHashTable *lookups;  // path -> SourceFile, or NULL where a header was looked for and absent
  GHashTable *refused;  // path -> GError, of each generated file that is past a limit
  GStringChunk *pool;   // the texts of the files' tokens
  Strings *defines;     // those that any of the sources is built with, for messages
  const char *model;    // no file is read from a model's folder, as in model_folder.h; or NULL
} Snapshot;

Snapshot *snapshot_new(const char *root);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// Whether something other than a folder is at `path`. An absence is remembered.
gboolean snapshot_has(Snapshot *snapshot, const char *path);
// The file at `path`. `name` overrides the relative name, and marks the file as foreign.
const SourceFile *snapshot_read(Snapshot *snapshot, const char *path, const char *name,
                                GError **error);
// Makes `text` appear at `path`, whatever is on disk there.
void snapshot_generate(Snapshot *snapshot, const char *path, const char *text);
// Whether the disk still agrees with all that was read or found absent.
gboolean snapshot_is_current(const Snapshot *snapshot);
// The text of a line of the file called `name`, without its indentation; or NULL.
char *snapshot_line(const Snapshot *snapshot, const char *name, int line);
// The file called `name`, or NULL.
const SourceFile *snapshot_named(const Snapshot *snapshot, const char *name);
