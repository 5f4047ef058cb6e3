// Checks a library without loading it.
#pragma once

#include "ops/source/snapshot.h"
#include "ops/tensorflow/environment.h"

// Checks that a library would load in the caller's TensorFlow: each needed library is found, each
// undefined symbol and symbol version resolves, and all cuda* symbols bind to one runtime. Fails
// with FAULT_LINK. The GPU driver may be absent, as on a cluster's login node. `missing` may be
// NULL, or collects the symbols that do not resolve. With the `snapshot` that it was built from,
// which may be NULL, the project is searched for their definitions.
gboolean diagnose_build(const Caller *caller, Environment *environment, const Snapshot *snapshot,
                        const char *path, Strings *missing, GError **error);

// The evidence that a library works on the default stream without fences, as "it calls
// cudaMemset"; NULL where there is none.
char *diagnose_default_stream(const char *path);
// Whether a library is a copy of one from the release of opkiln that could miscompile CUDA.
gboolean diagnose_is_unsafe_build(const char *path);
