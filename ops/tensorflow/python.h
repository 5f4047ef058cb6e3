// The caller's interpreter, which says where its TensorFlow is.
#pragma once

#include "ops/caller.h"

// The request's own facts, else those of --python or of python3 on PATH.
Python *python_locate(const Caller *caller, GError **error);
