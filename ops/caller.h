// One request, and the environment that it came from.
#pragma once

#include "ops/options.h"
#include "ops/services.h"
#include "ops/storage.h"

typedef struct {
  Services *services;      // the daemon
  Storage *storage;        // the cache that the caller's environment names
  const Options *options;  // the request
  const char *cwd;         // the caller's working folder
  char **env;              // and its variables
} Caller;

// A variable of the caller's, or NULL where it is unset or empty.
const char *caller_variable(const Caller *caller, const char *name);
// The absolute path of a program: `name` itself if it has a slash, else from the caller's PATH,
// skipping opkiln's compiler shims. NULL where there is none.
char *caller_program(const Caller *caller, const char *name);
// The caller's environment for a child: messages in English, no compiler shims on PATH.
char **caller_child_env(const Caller *caller);
// Runs a quick program, unseen, in the caller's folder and environment.
gboolean caller_ask(const Caller *caller, const Strings *argv, ProcessResult *result,
                    GError **error);
// services_join, for work whose result is a struct.
void *caller_share(const Caller *caller, const char *key, const Schema *schema,
                   void *(*work)(void *data, GError **error), void *data, GError **error);
