// Links objects into a library for the caller's TensorFlow, and verifies it.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// `units` are CompiledUnits. The variant has its `blobs`, `rpath`, `fences` and
// `registered.lasting`.
Variant *link_library(const Toolset *toolset, const Build *build, const GPtrArray *units,
                      GError **error);
// The start of the link's command; the rest depends on what the objects need.
Strings *link_command(const Toolset *toolset);
