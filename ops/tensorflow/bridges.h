// Applies the bridges of bridge_table.h to a source's text.
#pragma once

#include "ops/source/skim.h"

// Returns a bridged copy of `text`, which holds the source and the headers that it may include,
// with their directives and dead branches. A new token has the file and line of its neighbours, and
// its text is in the skim's pool. `skim` is the skim of the same source: it tells what the project
// declares, and gets a note for each bridge on one of its lines. `features` are the names, from
// kFeatures, that the caller's TensorFlow has.
Tokens *bridges_apply(Skim *skim, const Tokens *text, const Strings *features);
// Likewise, and adds to the set `used` each row of kTokenBridges that it applies.
Tokens *bridges_apply_recording(Skim *skim, const Tokens *text, const Strings *features,
                                GHashTable *used);
// The header that the framework has in place of `name`, with the `reason` set; or NULL.
char *bridges_rename_header(const Framework *framework, Snapshot *snapshot, const char *name,
                            const char **reason);
