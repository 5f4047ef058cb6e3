// Says why symbols do not resolve, from the nearest ones that TensorFlow does export.
#pragma once

#include "ops/diagnose/loader.h"

// Adds a finding for each cause behind `missing`. The loader need not have a library.
void unresolved_explain(Loader *loader, const Strings *missing, Findings *findings);
// The library, as after -l, that a symbol or its spelling is known to belong to; or NULL.
const char *unresolved_known_library(const char *symbol);
