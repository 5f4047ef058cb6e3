// Follows the commands of a script: which file each makes, and from what.
#pragma once

#include "ops/targets/draft.h"

// Takes note of one command, which runs in `cwd`. One that links a shared library gives a Target.
// Returns whether it is a command that makes, moves or removes files.
gboolean steps_take(Reader *reader, const Words *words, const char *cwd);
// Takes note that a command writes to a file. For a source or header, that is a doubt.
void steps_edit(Reader *reader, const char *cwd, const char *file);
// As reader_glob, with the files that commands have made so far.
Words *steps_glob(Reader *reader, const char *cwd, const char *pattern);
// Whether a script has the flag that links a shared library, outside its comments.
gboolean steps_mentions_linking(const char *text);
