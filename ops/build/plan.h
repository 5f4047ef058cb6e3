// One library's sources, scanned: what it is made of, and the key that follows from that alone.
#pragma once

#include "ops/source/skeleton.h"
#include "ops/spec.h"
#include "ops/target/target.h"

typedef struct {
  const Source *source;
  Unit *unit;
  Skeleton *skeleton;
  Strings *defines;  // the source's, and TensorFlow's version
} Part;

typedef struct {
  const Caller *caller;
  Target *target;
  const Spec *spec;
  const json_t *tensorflow;
  gboolean gpu;         // whether GPU kernels are built
  Snapshot *snapshot;   // NULL until plan_scan
  GPtrArray *parts;     // Part; likewise
  Strings *link_files;  // the Spec's, and each -l that was found in its own folders; likewise
  Strings *libraries;   // each other -l; likewise
  // {"recipe": the key, "ingredients": {what: digest or value}, "history": a key that survives
  //  edits, "ops", "gpu_only", "device": whether any file is CUDA, "bridges"}
  json_t *summary;
} Plan;

// A plan with its summary, which is remembered while the files behind it are unchanged.
Plan *plan_new(const Caller *caller, Target *target, const Spec *spec, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// Reads the sources, unless that was done, and renews the summary from them.
gboolean plan_scan(Plan *plan, GError **error);
// Whether the sources on disk are still those that were scanned.
gboolean plan_is_current(const Plan *plan);
// The request's "device_compiler", or "auto".
const char *plan_device_compiler(const Plan *plan);
