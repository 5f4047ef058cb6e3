// Compiles a build's sources side by side, and chooses between NVRTC and nvcc for each.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/compiled_unit.h"

// Stages the headers whose names macros make. It must come first.
gboolean units_find_headers(const Build *build, const Toolset *toolset, GError **error);
// A CompiledUnit for each of the build's units.
GPtrArray *units_compile(const Build *build, const Toolset *toolset, GError **error);

gboolean units_has_device_code(const Build *build, const TranslationUnit *unit);
// The architectures that `tool` would compile a unit for; empty where it has no device code.
Strings *units_archs(const Build *build, const TranslationUnit *unit, DeviceTool tool,
                     GError **error);
