// What the compiler shims print for -M and -E.
#pragma once

#include "ops/source/skim.h"

// Appends the rule for make. It has the user's files only: the link checks all the others. `root`
// is that of the unit's snapshot.
void listing_depends(GString *text, const Skim *skim, const char *root, const char *target);
// Appends text that a script can hash to learn whether to rebuild: each live token, and no path.
void listing_tokens(GString *text, const Skim *skim, const Strings *defines);
