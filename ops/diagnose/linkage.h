// Whether a library would load: the libraries, symbol versions and symbols that it needs.
#pragma once

#include "ops/diagnose/loader.h"

// Adds a finding for each reason why it would not. `missing` collects the symbols that do not
// resolve.
void linkage_check(Loader *loader, Strings *missing, Findings *findings);
// Adds the finding for a needed library that the loader does not find.
void linkage_report_absent(const Loader *loader, const char *name, Findings *findings);
// Adds the finding for a symbol version that the library at `path` lacks.
Finding *linkage_report_version(const char *version, const char *path, Findings *findings);
