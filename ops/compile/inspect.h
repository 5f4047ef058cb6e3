// Inspects each source of a library.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// Adds a line for each of the compilers' warnings about the sources of a variant. Where they cannot
// be had, one line says why; it fails only for a cancellation or a restart.
gboolean inspect_warnings(Build *build, const Variant *variant, Strings *lines, GError **error);
