// A step whose result is kept: looked up by a key over its description, else run once and
// published.
#pragma once

#include "ops/compile/input_list.h"
#include "ops/compile/own_headers.h"
#include "ops/diagnose/diagnose.h"

// What the steps of one build share.
typedef struct {
  const Caller *caller;
  Target *target;
  const json_t *tensorflow, *compiler;
  const json_t *cuda;  // the headers; NULL where there are none
  gboolean gpu;
  const Snapshot *snapshot;  // may be NULL
  json_t *roots;
  char *kits[3];  // by Kit
  char **env;
} Workshop;

Workshop *workshop_new(const Caller *caller, Target *target, const char *family, GError **error);
void workshop_free(Workshop *workshop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workshop, workshop_free)

typedef struct Task Task;
struct Task {
  Workshop *workshop;
  const char *kind;   // as storage_publish takes it
  const char *file;   // for progress, and the entry's label
  const char *title;  // for progress
  Tool tool;
  // Fills `stage`, runs the tool through task_run, and returns the variant from task_finish.
  json_t *(*make)(Task *task, GError **error);
  void *data;
  gboolean fails_alone;  // a failure of the same task in another thread says nothing about this one

  // Set by task_perform.
  char *key, *stage;
  gint64 started;
  json_t *inputs;
};

// The variant for `description`, which must hold all that shapes the result but the system files
// read. With `make` NULL it only looks, and returns NULL with no error on a miss.
json_t *task_perform(Task *task, const json_t *description, GError **error);
// Writes a file into the task's stage.
gboolean task_write(const Task *task, const char *name, const char *text, GError **error);
// Likewise for each StagedFile.
gboolean task_write_all(const Task *task, const GPtrArray *files, GError **error);
// Runs a tool in the task's stage. Its exit status is no failure.
gboolean task_try(const Task *task, const Strings *argv, ProcessResult *outcome, GError **error);
// Sets `error` from a tool's failure, and returns FALSE.
gboolean task_diagnose(const Task *task, const Strings *argv, const ProcessResult *outcome,
                       GError **error);
// Runs a tool in the task's stage, and diagnoses its failure. `outcome` may be NULL.
gboolean task_run(const Task *task, const Strings *argv, ProcessResult *outcome, GError **error);
// Adds the headers in `read` to the task's inputs. Fails where one changed meanwhile.
gboolean task_note_headers(Task *task, const Strings *search, const Strings *read, GError **error);
// Likewise, for those in the stage's dependency file, `deps.d`.
gboolean task_note_depfile(Task *task, const Strings *search, GError **error);
// Stores the stage's file `output` and the inputs as the variant's blobs "output" and "inputs".
json_t *task_finish(Task *task, const char *output, GError **error);

// The path of a variant's blob in the given role; NULL where it is gone or damaged.
char *variant_blob(Storage *storage, const json_t *variant, const char *role);
const char *variant_blob_name(const json_t *variant, const char *role);
// The failure after which a build starts again: an input changed under it, or an entry vanished.
gboolean task_fail_unsteady(GError **error);
gboolean task_is_unsteady(const GError *error);
