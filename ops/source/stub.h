// Turns a kernel into its launch stub, and `<<<...>>>` into a call, in a host view.
#pragma once

#include "ops/source/skeleton.h"
#include "ops/source/view.h"

// Replaces a kernel's body. Returns FALSE where its parameters cannot be told from the text.
gboolean stub_kernel(View *view, const Skeleton *skeleton, const Decl *kernel);
// Rewrites the launch whose `<<<` is at `at`. Returns FALSE where it has no kernel or no `>>>`.
gboolean stub_launch(View *view, int at);
// Whether the launch at `at` names no stream, or a null one.
gboolean stub_launch_is_on_default_stream(const Tokens *tokens, int at);
