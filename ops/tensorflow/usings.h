// What the using-directives of a skim open at one place. `use` is an index in the skim's tokens, or
// TOKEN_NONE for a place that may be anywhere.
#pragma once

#include "ops/tensorflow/declarations.h"

// Whether the namespace called `name` may be open, as it may through any alias.
gboolean usings_may_open(Declarations *declarations, int use, const char *name);
// Whether a namespace is open whose names are in headers that the skim leaves out.
gboolean usings_open_unknown(Declarations *declarations, int use);
// Whether TensorFlow's `name` can be meant without its namespace.
gboolean usings_show_tensorflow(Declarations *declarations, int use, const char *name);
