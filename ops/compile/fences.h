// The guard that tells the runtime which op is computing, and what users are told about fences.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// The object of opkiln/guard.cc. There is one for each TensorFlow and compiler.
ActionResult *fences_guard(const Toolset *toolset, GError **error);
// Makes what the link of a build with device code will need, while its files compile. Returns the
// runtime's object.
ActionResult *fences_prepare(const Toolset *toolset, const Build *build, GError **error);
// Fills in `fences`, whose `whole` is set, for the library at `path`. `wrapped` are the symbols
// that its link wrapped, and `shared` the paths of the user's shared libraries.
gboolean fences_inspect(const char *path, const Strings *wrapped, const Strings *shared,
                        Fences *fences, GError **error);
// Appends to `notes` what is fenced and what is not.
void fences_note(const Build *build, const Fences *fences, Strings *notes);
