// Decides whether text that matches a bridge's pattern means what the bridge is for.
#pragma once

#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/declarations.h"
#include "ops/tensorflow/macro_uses.h"

#define BRIDGE_MAX_NAMES 2

// One match of a row's pattern. The positions are in `text`.
struct BridgeSite {
  const TokenBridge *row;       // whose pattern matched
  Declarations *declarations;   // of the source's skim
  MacroUses *uses;              // of `text`
  const Tokens *text;           // what is bridged
  int at;                       // where the match starts
  int from, to;                 // what is replaced
  int names[BRIDGE_MAX_NAMES];  // what the pattern's `@` elements matched
  int name_count;               // how many of those there are
};

gboolean bridge_is_meant(const BridgeSite *site);

// Further conditions, which rows name.

// `Class::function()` is a call, and not the start of that function's declaration.
gboolean bridge_is_static_call(const BridgeSite *site);
// The function that starts here is global, and adds in a loop of atomicCAS as CUDA's guide does.
gboolean bridge_is_usual_atomic_add(const BridgeSite *site);
// The match is a member's declaration in a subclass of ResourceBase.
gboolean bridge_is_in_resource(const BridgeSite *site);
// The match is inside a subclass of OpKernel, or one of its methods.
gboolean bridge_is_in_kernel(const BridgeSite *site);
// The match is not in namespace tensorflow::data.
gboolean bridge_is_outside_data(const BridgeSite *site);
// The class with this base is an allocator whose methods take a stream, which none of them uses.
gboolean bridge_ignores_stream(const BridgeSite *site);
// The call after the match is a statement that lacks its semicolon.
gboolean bridge_lacks_semicolon(const BridgeSite *site);
// The call after the match has two arguments, and in them a `long long` or a literal of that type.
gboolean bridge_has_long_long(const BridgeSite *site);
// Likewise, and one argument is nothing but such a literal.
gboolean bridge_has_long_long_argument(const BridgeSite *site);
// The last argument of the call after the match is x, y or z.
gboolean bridge_ends_with_axis(const BridgeSite *site);
// The project defines this macro, and calls it with x, y or z last.
gboolean bridge_is_own_axis_loop(const BridgeSite *site);
// The source uses this name before it declares it, and declares it as Eigen's GpuDevice if at all.
gboolean bridge_is_undeclared_device(const BridgeSite *site);
// The last `@` name is a member of an object.
gboolean bridge_is_of_object(const BridgeSite *site);

// The `.` or `->` before the member at `name`, or TOKEN_NONE.
int bridge_member_access(const Tokens *tokens, int name);
// Where the object starts that ends at `last`. TOKEN_NONE where tokens cannot tell.
int bridge_object_start(const Tokens *tokens, int last);
