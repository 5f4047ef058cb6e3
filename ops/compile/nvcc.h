// Compiles a whole file with nvcc, where NVRTC cannot take it.
#pragma once

#include "ops/compile/inspection.h"

// The object, with its device code for `archs` inside.
ActionResult *nvcc_object(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                          GError **error);
// The command that it would run, or NULL.
Strings *nvcc_command(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                      GError **error);
// Fills in the inspection of a file that nvcc_object has taken.
gboolean nvcc_inspect(Inspection *inspection, const Strings *archs, GError **error);
