// One library's sources, scanned: what it is made of, and the key that follows from that alone.
#pragma once

#include "ops/compile/spec.h"
#include "ops/source/staging.h"
#include "ops/tensorflow/environment.h"

typedef struct {
  const SourceSpec *source;
  Skim *skim;
  Staging *staging;
  char *arrangement;  // a digest of the staged files, as they are before any preprocessing
  Strings *defines;   // the source's, and TensorFlow's version
} Part;

typedef struct {
  const Caller *caller;
  Target *target;
  const LibrarySpec *spec;
  const json_t *tensorflow;
  gboolean gpu;        // whether GPU kernels are built
  Snapshot *snapshot;  // NULL until plan_scan
  guint keyed_files;   // how many of its files the recipe covers
  GPtrArray *parts;    // Part; likewise
  Strings
      *link_files;     // the LibrarySpec's, and each -l that was found in its own folders; likewise
  Strings *libraries;  // each other -l; likewise
  // {"recipe": the key, "ingredients": {what: digest or value}, "history": a key that survives
  //  edits, "ops", "gpu_only", "device": whether any file is CUDA, "bridges"}
  json_t *summary;
} Plan;

// A plan with its summary, which is remembered while the files behind it are unchanged.
Plan *plan_new(const Caller *caller, Target *target, const LibrarySpec *spec, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// Reads the sources, unless that was done, and renews the summary from them.
gboolean plan_scan(Plan *plan, GError **error);
// Whether the sources on disk are still those that were scanned.
gboolean plan_is_current(const Plan *plan);
// A header whose name a macro makes is found only while building, so the recipe may lack it. For a
// plan with such names, returns {relative path: digest, or null for none} of all that was looked
// for.
json_t *plan_found_headers(const Plan *plan);
// Appends to `changed` a line for each path in such an object that is otherwise now.
void plan_check_headers(const Plan *plan, const json_t *found, Strings *changed);
// The request's "device_compiler", or "auto".
const char *plan_device_compiler(const Plan *plan);
