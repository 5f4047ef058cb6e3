// Decides an #if as far as the source's own macros allow.
#pragma once

#include "ops/source/macros.h"

// The truth of the expression in [from, to).
Truth condition_evaluate(Macros *macros, const Tokens *tokens, int from, int to);
