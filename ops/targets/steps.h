// Follows the commands of a script: which file each makes, and from what.
#pragma once

#include "ops/targets/draft.h"

// "nvcc", "g++" or "gcc" for a program that is that kind of compiler, else NULL.
const char *steps_compiler(const char *program);
// Takes note of one command, which runs in `cwd`. One that links a shared library gives a Target.
void steps_take(Reader *reader, const Words *words, const char *cwd);
