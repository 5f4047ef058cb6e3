// Finds host code that clang++ would accept, and compile to other values than g++, which is nvcc's
// usual host compiler.
#pragma once

#include "ops/split/token.h"

// g++ evaluates arguments from right to left, which shows in `f(next(), next())`,
// `f(rand() % 2, rand())` and `f(a[i++], i)`. Different calls that share a state are not seen.
// Each compiler also has pragmas that the other ignores, such as `#pragma GCC optimize`.
// Before clang 18 they pass an __int128 differently, which matters beside a file that nvcc takes.
gboolean gcc_reliance_found(const Tokens *tokens);
