// nvcc reads GNU attributes as g++ does, and NVRTC reads a few of them in its own way. This
// respells those in a device view; likeness.c sends the rest to nvcc.
#pragma once

#include "ops/split/view.h"

// For a class's definition that stays whole: its own attributes, and those of its fields.
void attributes_respell(View *view, const Decl *decl);
