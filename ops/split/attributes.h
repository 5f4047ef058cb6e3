// nvcc reads GNU attributes as g++ does, and NVRTC reads a few of them in its own way. This
// respells those in a device view; likeness.c sends the rest to nvcc.
#pragma once

#include "ops/split/view.h"

// Whether the `packed` or `aligned` at `name`, which is in `decl` and none of its members, gives
// nvcc's layout: by itself, once respelled, or because the fingerprint would show any other.
gboolean attributes_are_alike(const Syntax *syntax, const Decl *decl, int name);
// Whether a class's layout is sure only once it is checked against the host's fingerprint.
gboolean attributes_need_report(const Syntax *syntax, const Decl *decl);
// For a class's definition that stays whole: its own attributes, and those of its fields.
void attributes_respell(View *view, const Decl *decl);
