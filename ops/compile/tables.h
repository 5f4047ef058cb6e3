// The assembly that carries a library's device code: for each file a fat binary and a table of
// names, laid out as opkiln::Unit in ops/include/opkiln/runtime.h.
#pragma once

#include "ops/storage.h"

// `units` are CompiledUnits. Returns NULL where an image is gone.
char *tables_render(Storage *storage, const GPtrArray *units, gboolean fence_compute);
