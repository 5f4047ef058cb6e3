// The project around a build that failed, where the cause may lie outside the sources.
#pragma once

#include "ops/caller.h"
#include "ops/source/snapshot.h"

typedef struct {
  const Caller *caller;      // whose working folder paths are shown from
  const Snapshot *snapshot;  // what the build read
  char *top;                 // the project's folder
  Strings *files;            // absolute, shallow ones first; NULL until surroundings_files
} Surroundings;

Surroundings *surroundings_new(const Caller *caller, const Snapshot *snapshot);
void surroundings_free(Surroundings *surroundings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surroundings, surroundings_free)

// The project's files, outside hidden folders and environments. Of a folder of data, only some.
const Strings *surroundings_files(Surroundings *surroundings);
// The file whose path ends in the components `tail`, nearest to the sources; or NULL.
const char *surroundings_find(Surroundings *surroundings, const char *tail);
// Whether a file of this name may say how the project is built.
gboolean surroundings_is_script(const char *name);
// A script's text; NULL where it cannot be read, or is too large to be one.
char *surroundings_read(const char *script);
// A path as the user would type it in their working folder.
char *surroundings_shown(const Surroundings *surroundings, const char *path);
// The same, as a word for a shell.
char *surroundings_quoted(const Surroundings *surroundings, const char *path);
// The command that runs a build file, in its own folder; NULL where that is not known.
char *surroundings_runner(const char *script);
// The command that records the build which `script` belongs to as opkiln.ini; NULL where opkiln
// cannot watch that build.
char *surroundings_record_command(const Surroundings *surroundings, const char *script);

// One place where a script has a word, outside a comment.
typedef struct {
  const char *script;  // borrowed from the Surroundings
  int line;
  char *before;  // the text ahead of the word: some lines of it
  char *after;   // the rest of its line
} Mention;

// Each Mention of `word`, also right after -D. Those in documents come last.
GPtrArray *surroundings_mentions(Surroundings *surroundings, const char *word);
// The number of the line of `text` that `at` points into.
int surroundings_line_of(const char *text, const char *at);
