// Generates the C++ for a library's .proto files, with a protoc of TensorFlow's own release.
#pragma once

#include "ops/compile/protos.h"
#include "ops/compile/toolset.h"

// Sets the toolset's `generated_headers`, if there are any .proto files.
gboolean protoc_generate(Toolset *toolset, const Protos *protos, GError **error);
