// Which GPUs a library must serve, and which images do that. A name is sm_N for machine code, or
// compute_N for PTX.
#pragma once

#include "ops/tensorflow/environment.h"

// The request's "arch", else OPKILN_ARCH, else the visible GPUs; empty where there are none.
// `named` says whether the user chose them.
Strings *archs_wanted(const Caller *caller, Target *target, gboolean *named, GError **error);
// The images that `tool` (NVRTC or nvcc, from target.h) makes for `wanted`. An empty `wanted` gets
// portable PTX, and a detected GPU that the tool does not know gets the nearest that runs on it.
Strings *archs_images(const Strings *wanted, gboolean named, const json_t *tool, GError **error);
// Whether an image runs on the architecture `wanted`.
gboolean archs_image_runs(const char *image, const char *wanted);
int archs_number(const char *name);
