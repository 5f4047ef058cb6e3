// Has the host compiler preprocess a file as nvcc would have it do: once for the host and once for
// each architecture. A pass starts from a cached dump of the macros in the headers that every file
// includes, and so reads little more than the user's own text.
#pragma once

#include "ops/compile/host_flags.h"

// `archs` are all that the file is built for. Returns an array with the host's pass and then each
// architecture's: variants whose "output" is the text, and whose "macros" name the dump's inputs.
json_t *preprocess_passes(Workshop *workshop, const Part *part, const Strings *archs,
                          GError **error);
// The text of one of those.
char *preprocess_text(const Workshop *workshop, const json_t *pass, GError **error);
// The text of the pass for `arch`, which is NULL for the host, with all of the system headers in
// it.
char *preprocess_whole(Workshop *workshop, const Part *part, const Strings *archs, const char *arch,
                       GError **error);
// Stages the headers whose names macros make. It adds to the plan's snapshot, so only one thread of
// a build may be running.
gboolean preprocess_find_headers(Workshop *workshop, const Part *part, const Strings *archs,
                                 GError **error);
// The command of one pass, were there no dump.
Strings *preprocess_command(const Workshop *workshop, const Part *part, const Strings *archs,
                            const char *arch);
