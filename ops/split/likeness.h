// Looks for what NVRTC would accept in a device view, and yet read otherwise than nvcc.
#pragma once

#include "ops/split/reach.h"
#include "ops/split/view.h"

// Fails with a SPLIT_REFUSAL.
gboolean likeness_check(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                        GError **error);

// Its parts.
gboolean likeness_check_dialect(const Syntax *syntax, const Reach *reach, GError **error);
gboolean likeness_check_layouts(const Syntax *syntax, const Reach *reach, GError **error);
gboolean likeness_check_operators(const Syntax *syntax, const Reach *reach, GError **error);
gboolean likeness_check_lookups(const Syntax *syntax, const Libraries *libraries,
                                const Reach *reach, GError **error);
// In a device view: writes out each `__func__`, as nvcc has it.
void likeness_respell(View *view);
