// Runs one of the daemon's own scripts that import the caller's TensorFlow.
#pragma once

#include "ops/caller.h"

typedef struct {
  const char *name;  // among the embedded files
  const Strings *arguments;
  const char *file, *title;  // for progress
} Script;

// Its exit status is no failure.
gboolean script_run(const Caller *caller, const Python *python, const Script *script,
                    ProcessResult *result, GError **error);
// The struct on the last line of its output that starts with `mark`; NULL where there is none.
void *script_report(const ProcessResult *result, const char *mark, const Schema *schema);
// Fails for a script that gave no report, with `cause`, its last message and its log.
void script_fail(const Caller *caller, const ProcessResult *result, const char *fix,
                 const char *cause, GError **error);
