// The reader of a Python module that has its op compiled when it is imported.
#pragma once

#include "ops/targets/reader.h"

// Takes the -D and -l flags of each call that compiles, by its name or by the source that it is
// given.
void module_read(Reader *reader);
