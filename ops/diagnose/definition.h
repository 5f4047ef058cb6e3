// Finds where the project defines a symbol that a library lacks.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"

// Adds a finding, and returns TRUE, if one of the `missing` symbols is defined in a file that was
// not built, or under an #if that did not hold; or may be in a dependency that the project lacks.
// With `own`, the symbols are known not to be TensorFlow's.
gboolean definition_explain(Surroundings *surroundings, const Strings *missing, gboolean own,
                            Findings *findings);
