// Decides whether a stored library serves a request, and says why not.
#pragma once

#include "ops/compile/pipeline.h"

// Whether the request must do without a compiler: by --no-build, or for want of one.
gboolean lookup_is_portable(const Plan *plan);
// A variant of the local cache that serves, or NULL.
json_t *lookup_local(const Plan *plan, const Wish *wish);
// Likewise from the remote store; the variant is published locally.
json_t *lookup_remote(const Plan *plan, const Wish *wish);
// Publishes a variant, and remembers it as the last build of these sources.
gboolean lookup_publish(const Plan *plan, const json_t *variant, GError **error);
// After a miss: how the request differs from the nearest build in the cache, a line each.
// With `remote`, builds in the remote store count too. Without, they count only where all known
// builds are of the release that could miscompile CUDA.
Strings *lookup_explain(const Plan *plan, const Wish *wish, gboolean remote);
