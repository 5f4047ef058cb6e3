// Edits that have NVRTC fold the constants that nvcc folds. A folded maths function is rounded
// correctly, and one that runs on the GPU may be a bit off.
#pragma once

#include "ops/split/view.h"

void folding_respell(View *view);
