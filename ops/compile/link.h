// Links objects into a library for the caller's TensorFlow, and verifies it.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

// `objects` are paths, and `units` what device_images returned for them. `inputs` holds the
// objects' inputs, and gets the link's. Returns {"blobs": {"output", "inputs"}, "rpath": [CUDA's
// folders that it names], "fences": as fences_inspect returns them}.
json_t *link_library(Workshop *workshop, const Plan *plan, const Strings *objects,
                     const json_t *units, json_t *inputs, GError **error);
// Where NVIDIA's libraries are looked for: the detected CUDA, then -L and LD_LIBRARY_PATH.
Strings *link_cuda_folders(const Plan *plan);
// The start of the link's command; the rest depends on what the objects need.
Strings *link_command(const Workshop *workshop);
