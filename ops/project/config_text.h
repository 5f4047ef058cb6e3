// Writes the opkiln.ini that `opkiln init` creates.
#pragma once

#include "ops/project/library.h"

// The text that lists the Libraries of `folder`. The lines of `left_out` become comments.
char *config_text(const GPtrArray *libraries, const Strings *left_out, const char *folder);
