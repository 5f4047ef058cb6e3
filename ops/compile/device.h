// Compiles a file's kernels with NVRTC. The environment must have been found to hold one.
#pragma once

#include "ops/compile/blame.h"

// The image for the pass's architecture, whose `lowered` has a name for each of `enrolled`.
// `layouts` are the host's LayoutReports.
ActionResult *device_image(const ParsedPass *pass, const GPtrArray *enrolled, const GArray *layouts,
                           GError **error);
// The command for one architecture.
Strings *device_command(const Toolset *toolset, const TranslationUnit *unit, const char *arch);
