// The words that nvcc cannot be given as they are. It splits values at commas, and runs its tools
// through a shell.
#pragma once

#include "ops/compile/action.h"

#define NVCC_GARBLES ",$`\"\n"

// Changes such words in `argv` to the names of files that it makes in the action's folder: a script
// for a host `compiler` of several words, and links to the cache's folders.
gboolean nvcc_words_adapt(const Action *action, const Compiler *compiler, Strings *argv,
                          GError **error);
