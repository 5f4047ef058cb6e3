// TensorFlow's lists of GPU types gained bfloat16, for which older ops have no code. One file
// registers the kernels and another instantiates them, so this is decided for a whole library.
#pragma once

#include "ops/source/snapshot.h"

// The feature under which the lists are bridged. No release has it.
#define TYPE_LISTS_OLD "old type lists"

// Whether the sources use such a list, never mention bfloat16, and use an API that was gone before
// the lists gained it. `notes` are those of the bridges that were applied.
gboolean type_lists_are_old(const Snapshot *snapshot, const Strings *notes);
