// The guard that tells the runtime which op is computing, and what users are told about fences.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// The object of opkiln/guard.cc. There is one for each TensorFlow and compiler.
ActionResult *fences_guard(const Toolset *toolset, GError **error);
// Makes what the link will need, while the build's files compile. Returns the runtime's object, or
// an empty result for a build with no device code.
ActionResult *fences_prepare(const Toolset *toolset, const Build *build, GError **error);
// Fills in `fences`, whose `whole` is set, for the library at `path`. `wrapped` are the symbols
// that its link wrapped, and `shared` the paths of the user's shared libraries.
gboolean fences_inspect(const char *path, const Strings *wrapped, const Strings *shared,
                        Fences *fences, GError **error);
// Appends to `notes` what is fenced and what is not.
void fences_note(const Build *build, const Fences *fences, Strings *notes);
