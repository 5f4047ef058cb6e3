// Where a unit's text puts work on the default stream. The fences do not depend on this; it only
// tells the user where they apply.
#pragma once

#include "ops/source/skim.h"

// "file:line" for each launch and call that names no stream, or a null one.
Strings *streams_default_places(const Skim *skim);
// Whether `symbol` is a function of CUDA's runtime that gets a fence.
gboolean streams_is_fenced_call(const char *symbol);
