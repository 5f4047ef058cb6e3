// The headers that a compiler read, and the places where it looked for one first, as inputs.
#pragma once

#include "ops/compile/input_list.h"

// Adds the files in `read`, and the absences that their #include lines rest on. Returns FALSE where
// one changed after the tool began. Sets `embeds` if one of them mentions .incbin.
gboolean header_inputs_add(TextMap *inputs, const InputContext *context, const Strings *read,
                           gboolean *embeds);
