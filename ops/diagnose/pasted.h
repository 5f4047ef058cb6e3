// What can be inferred from a pasted traceback or build log.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/tensorflow/environment.h"

// Adds a finding for each cause that is recognised in `text`, in the order of the text. It works
// without TensorFlow too.
void pasted_explain(const Caller *caller, Environment *environment, const char *text,
                    Findings *findings);
