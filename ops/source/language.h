// C sources: telling them from C++ that is named .c, and reading them with no bridges.
#pragma once

#include "ops/source/skim.h"

// Whether a file that was skimmed as C holds something that only C++ allows.
gboolean language_needs_cxx(const Skim *skim, const Framework *framework);
// Takes the bridges, which rewrite to C++, out of `framework`.
void language_drop_bridges(Framework *framework);
