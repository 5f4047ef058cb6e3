// The diagnosis of one library file, for `opkiln explain` and the load hook alike.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/tensorflow/environment.h"

typedef struct {
  Findings *findings;
  Strings *missing;      // the symbols that do not resolve
  Strings *archs;        // of its device code
  gboolean loads;        // any error is in its device code, so it may still serve the CPU
  gboolean gpu_checked;  // there was a GPU, visible or named, to check that code against
} Examination;

// Checks against the GPUs of --arch, else the visible ones. Fails where `path` is no library for
// this machine, or TensorFlow is not found.
Examination *examine_library(const Caller *caller, Environment *environment, const char *path,
                             GError **error);
void examination_free(Examination *examination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Examination, examination_free)

// Its first finding that is an error, or NULL.
const Finding *examination_error(const Examination *examination);
