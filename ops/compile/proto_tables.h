// Each x.pb.cc has a table that it gives to Protocol Buffers as the library loads. One more object
// hands them all to opkiln/protos.h first, whoever ran protoc.
#pragma once

#include "ops/compile/action.h"

// Sets `result` to that object for the tables in `objects`, or leaves it NULL where there are none.
gboolean proto_tables_object(const Toolset *toolset, const Strings *objects, ActionResult **result,
                             GError **error);
