// Says why a header is not found, and where to get it.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"
#include "ops/tensorflow/environment.h"

// The header that a compiler's message says it cannot find, or NULL.
char *absent_header_name(const char *message);
// Adds its finding, and returns the kind of fault that it is. TensorFlow's folders are taken to be
// on the include path. `project` is NULL for a pasted log.
FaultKind absent_header_explain(Environment *environment, Surroundings *project, const char *header,
                                Findings *findings);
// Adds the finding that TensorFlow's own `header` is `state`, such as "missing".
void absent_header_blame_tensorflow(Environment *environment, const char *header, const char *state,
                                    Findings *findings);
