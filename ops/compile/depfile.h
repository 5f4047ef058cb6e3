// The dependency files that compilers and the assembler write.
#pragma once

#include "base/text.h"

// The names after the first colon, as the tool was given them. The format cannot hold every
// character, so `folders` are those that the tool was told of.
Strings *depfile_parse(const char *text, const Strings *folders);
