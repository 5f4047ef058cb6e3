// The words of CXX or --cxx, as in "ccache g++ -B tools @flags".
#pragma once

#include "ops/caller.h"

// The program's path and its arguments, or NULL where there is no such program. Response files are
// read in, and files get absolute paths, since the compiler runs in another folder.
Strings *compiler_words_split(const Caller *caller, const char *text);
// The programs and other files that the words name, the first word's first.
Strings *compiler_words_files(const Caller *caller, const Strings *command);
