// Picks, from a compiler's messages, the warnings that are about the user's own code.
#pragma once

#include "ops/compile/inspection.h"
#include "ops/split/view.h"

// Adds those in `log` to the inspection. `syntax` is of the pass whose view for `side` the compiler
// read, or NULL where it read the staged copies.
void warnings_add(Inspection *inspection, const char *log, const Syntax *syntax, Side side);
