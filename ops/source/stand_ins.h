// Which of the slower parts of ops/include/device a device view needs, judged by its names.
#pragma once

#include "client/wire/text.h"

// Adds to `features`, once each, the OPKILN_USE_ macros that the identifier `name` calls for.
// `before` is X where the name follows `X ::`, else the previous token's text, or NULL.
void stand_ins_choose(const char *before, const char *name, Strings *features);
