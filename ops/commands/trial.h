// Builds a small op, and loads and runs it in a child of the caller's Python.
#pragma once

#include "ops/tensorflow/environment.h"

// The library, as build_libraries describes it.
json_t *trial_build(const Caller *caller, Target *target, gboolean cuda, GError **error);
// Imports TensorFlow and runs the op in `library`, which may be NULL. Returns {"gpus": how many
// TensorFlow sees, "unloaded": [CUDA libraries that it could not open], "devices": [where the op
// gave the right numbers], "failure": text or null, "log"}. Fails where TensorFlow does not start.
json_t *trial_run(const Caller *caller, Target *target, const json_t *library, GError **error);
