// The reader of a Python module that has its op compiled when it is imported.
#pragma once

#include "ops/targets/reader.h"

// Takes the -D and -l flags of each call that is also given one of the project's sources.
void module_read(Reader *reader);
