// What can be inferred from a pasted traceback or build log.
#pragma once

#include "ops/tensorflow/environment.h"

// Adds a finding for each error that is recognised in `text`. It works without TensorFlow too.
void pasted_explain(const Caller *caller, Target *target, const char *text, json_t *findings);
