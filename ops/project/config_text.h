// Writes the opkiln.ini that `opkiln init` creates.
#pragma once

#include "ops/project/library.h"

// The text of the file in `folder` from which config_read gets libraries that build the same as
// these. One that no such text can describe is removed from the array, with a line in `remarks`,
// and a name that cannot be a section's is changed. The remarks become comments.
char *config_text(GPtrArray *libraries, Strings *remarks, const char *folder);
