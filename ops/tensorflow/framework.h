// TensorFlow, as ops/source takes it.
#pragma once

#include "ops/source/framework.h"

// `include` and `features` are an installation's, or NULL, and must outlive the result.
Framework tensorflow_framework(const char *include, const Strings *features, gboolean gpu);
