// One request, and the environment that it came from.
#pragma once

#include "ops/options.h"
#include "ops/services.h"
#include "ops/storage.h"

typedef struct {
  Services *services;
  Storage *storage;
  const json_t *request;  // docs/protocol.md
  const Options *options;
  const char *cwd;
  char **env;
} Caller;

// A variable of the caller's, or NULL where it is unset or empty.
const char *caller_variable(const Caller *caller, const char *name);
// The absolute path of a program: `name` itself if it has a slash, else from the caller's PATH,
// passing over opkiln's own stand-in compilers. NULL where there is none.
char *caller_program(const Caller *caller, const char *name);
// The caller's environment for a child: messages in English, no stand-in compilers on PATH.
char **caller_child_env(const Caller *caller);
// Runs a quick program, unseen, in the caller's folder and environment.
gboolean caller_ask(const Caller *caller, const Strings *argv, ProcessResult *outcome,
                    GError **error);
