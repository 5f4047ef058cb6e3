// Finds the ops and kernels that a source registers.
#pragma once

#include "ops/project/outline.h"

// Fills in an outline's ops, kernels and guesses.
void registration_read(const Tokens *tokens, Outline *outline);
