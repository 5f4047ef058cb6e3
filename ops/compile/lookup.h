// Finds the stored variant that a build can use.
#pragma once

#include "ops/compile/build.h"
#include "ops/compile/variant.h"

// One from the local cache, or NULL.
Variant *lookup_local(const Build *build);
// Likewise from the remote store; the variant is published locally.
Variant *lookup_remote(const Build *build);
// Publishes a variant that was verified here, and remembers it as the last build of these sources.
gboolean lookup_publish(const Build *build, const Variant *variant, GError **error);
// Why a build cannot use a local variant, a line each; empty where it can.
// It may point `variant` at a copy of its library; see run_path_move.
Strings *lookup_objections(const Build *build, Variant *variant);
