// Says why symbols do not resolve, from the nearest ones that TensorFlow does export.
#pragma once

#include "ops/diagnose/loader.h"

// Adds a finding for each cause behind `missing`. The loader need not have a library.
void unresolved_explain(Loader *loader, const Strings *missing, Findings *findings);
