// What a project needs from other repositories and does not have: git submodules that were not
// fetched, and what its build downloads.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"

// Each returns whether it added a finding. `absence` is a clause: "the header x.h is not found".

// For an empty submodule that `name`, a header or a function, is named like or lies in.
gboolean dependency_explain_submodule(Surroundings *surroundings, const char *name,
                                      const char *absence, Findings *findings);
// Likewise for a download.
gboolean dependency_explain_download(Surroundings *surroundings, const char *name,
                                     const char *absence, Findings *findings);
// For whatever is missing, as a possible cause where no name fits. `otherwise` is a last line for
// the fix.
gboolean dependency_explain_any(Surroundings *surroundings, const char *absence,
                                const char *otherwise, Findings *findings);
