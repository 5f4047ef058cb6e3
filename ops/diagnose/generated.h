// Headers that a project's own build makes.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"

// Adds a finding, and returns TRUE, if the project has what the absent `header` is made from.
gboolean generated_explain(Surroundings *surroundings, const char *header, Findings *findings);
