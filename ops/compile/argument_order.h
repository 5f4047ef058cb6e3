// g++, which is nvcc's usual host compiler, evaluates a call's arguments from right to left, and
// clang++ from left to right. C++ allows both, yet programs come to rely on one.
#pragma once

#include "ops/split/token.h"

// Whether the user's code has a call that shows such reliance: `f(next(), next())`,
// `f(rand() % 2, rand())` or `f(a[i++], i)`. Different calls that share a state are not seen.
gboolean argument_order_may_matter(const Tokens *tokens);
