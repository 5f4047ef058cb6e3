// Finds which of a project's libraries register the ops that a SavedModel lacks.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/tensorflow/environment.h"

// A library that registers an op.
typedef struct {
  char *folder;          // what to build
  char *library;         // with --only
  char *source;          // the path of the file that has the registration
  gboolean passed_over;  // the project's build files do not make it; not in the JSON
} Provider;
SCHEMA_DECLARE(Provider, provider)

// As `opkiln explain --json` prints it.
typedef struct {
  char *name;
  GPtrArray *providers;  // Provider; the op can be built where there is exactly one
} LackingOp;
SCHEMA_DECLARE(LackingOp, lacking_op)

typedef struct {
  GPtrArray *ops;     // LackingOp
  Strings *searched;  // the folders so far
  Strings *notes;     // why the search may have missed a source
} ProviderSearch;

ProviderSearch providers_start(const Strings *ops);
void providers_clear(ProviderSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProviderSearch, providers_clear)

// Searches the projects that `places` lie in, for the ops that have no provider yet. The caller's
// options name the model. Fails on a faulty opkiln.ini.
gboolean providers_find(const Caller *caller, Environment *environment, const Strings *places,
                        ProviderSearch *search, GError **error);
// Adds a finding for the ops that no source registers, and one for those that several do.
void providers_check(const ProviderSearch *search, const char *model, Findings *findings);
