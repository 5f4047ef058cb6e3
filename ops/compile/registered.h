// Which ops and kernels a library holds, as the compiler's preprocessor sees its files.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/toolset.h"
#include "ops/tensorflow/registration.h"

// Adds those of the build's files, for which `units` holds a CompiledUnit each.
gboolean registered_find(const Build *build, const Toolset *toolset, const GPtrArray *units,
                         Registered *registered, GError **error);
// Adds a note for ops that have no kernel, and for ops that cannot be listed.
void registered_note(const Build *build, const Registered *registered, Strings *notes);
