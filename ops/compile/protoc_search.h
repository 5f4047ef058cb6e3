// Finds a protoc. Generated code works only with the release of Protocol Buffers that made it.
#pragma once

#include "ops/compile/toolset.h"

// The path of one of TensorFlow's own release. The fault names `file`, and the command to install
// one.
char *protoc_search(const Toolset *toolset, const char *file, GError **error);
