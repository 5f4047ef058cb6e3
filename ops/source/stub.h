// Turns a kernel into its launch stub, and `<<<...>>>` into a call, in a host view.
#pragma once

#include "ops/source/skeleton.h"
#include "ops/source/view.h"

// Replaces a kernel's body. Returns FALSE where its parameters cannot be told from the text.
gboolean stub_kernel(View *view, const Skeleton *skeleton, const Decl *kernel);
// Rewrites the launch whose `<<<` is at `at`. Returns FALSE where it has no kernel or no `>>>`.
gboolean stub_launch(View *view, int at);
// The index of the `>>>` that closes the `<<<` at `at`, or TOKEN_NONE.
int stub_launch_end(const Tokens *tokens, int at);
