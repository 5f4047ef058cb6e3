#include "ops/compile/action.h"

#include "base/bounds.h"
#include "base/files.h"
#include "ops/memo.h"
#include "ops/source/staging.h"

#define UNSTEADY "the build's inputs kept changing while it ran"

// These would reach a tool behind the back of the keys.
static const char *const kHiddenVariables[] = {"CPATH",
                                               "CPLUS_INCLUDE_PATH",
                                               "C_INCLUDE_PATH",
                                               "DEPENDENCIES_OUTPUT",
                                               "SUNPRO_DEPENDENCIES",
                                               "LD_RUN_PATH",
                                               "NVCC_PREPEND_FLAGS",
                                               "NVCC_APPEND_FLAGS",
                                               "NVCC_CCBIN"};

Workshop *workshop_new(const Caller *caller, Target *target, const char *family, GError **error) {
  g_autoptr(Workshop) workshop = g_new0(Workshop, 1);
  workshop->caller = caller;
  workshop->target = target;
  if (!(workshop->tensorflow = target_tensorflow(target, error)) ||
      !(workshop->compiler = target_compiler(target, family, error)))
    return NULL;
  workshop->cuda = target_cuda_headers(target, NULL);
  workshop->gpu =
      wire_number(workshop->tensorflow, "cuda_major") && !wire_flag(caller->request, "cpu");
  workshop->roots = inputs_roots(target, FALSE);
  for (Kit kit = KIT_PREFIX; kit <= KIT_DEVICE; kit++)
    if (!(workshop->kits[kit] = kit_folder(caller, workshop->tensorflow, kit, error))) return NULL;
  workshop->env = g_environ_setenv(caller_child_env(caller), "CCACHE_DISABLE", "1", TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS(kHiddenVariables); i++)
    workshop->env = g_environ_unsetenv(workshop->env, kHiddenVariables[i]);
  return g_steal_pointer(&workshop);
}

void workshop_free(Workshop *workshop) {
  json_decref(workshop->roots);
  for (size_t i = 0; i < G_N_ELEMENTS(workshop->kits); i++) g_free(workshop->kits[i]);
  g_strfreev(workshop->env);
  g_free(workshop);
}

gboolean task_fail_unsteady(GError **error) {
  return fault_set(error, FAULT_SOURCE,
                   "Wait until the files are no longer being written, and build again.", UNSTEADY);
}

gboolean task_is_unsteady(const GError *error) {
  return error && g_str_has_prefix(error->message, UNSTEADY);
}

const char *variant_blob_name(const json_t *variant, const char *role) {
  return wire_text(json_object_get(variant, "blobs"), role);
}

char *variant_blob(Storage *storage, const json_t *variant, const char *role) {
  return storage_blob(storage, variant_blob_name(variant, role));
}

static json_t *look_up(const Task *task) {
  Storage *storage = task->workshop->caller->storage;
  g_autoptr(json_t) variants = storage_variants(storage, task->key);
  size_t i;
  json_t *variant;
  json_array_foreach (variants, i, variant) {
    const char *inputs = variant_blob_name(variant, "inputs");
    if (!inputs || !storage_inputs_hold(storage, inputs, task->workshop->roots, NULL)) continue;
    g_autofree char *output = variant_blob(storage, variant, "output");
    g_autofree char *listing = storage_blob(storage, inputs);
    if (output && listing) return json_incref(variant);
  }
  return NULL;
}

static json_t *make_once(void *data, GError **error) {
  Task *task = data;
  Storage *storage = task->workshop->caller->storage;
  g_autoptr(json_t) variant = look_up(task);
  if (variant) return g_steal_pointer(&variant);
  g_autofree char *stage = storage_scratch(storage, error);
  g_autoptr(json_t) inputs = json_object();
  task->stage = stage;
  task->inputs = inputs;
  task->started = g_get_real_time();
  if (!stage || !(variant = task->make(task, error)) ||
      !storage_publish(storage, task->key, task->kind, task->file, variant, error))
    return NULL;
  return g_steal_pointer(&variant);
}

json_t *task_perform(Task *task, const json_t *description, GError **error) {
  Workshop *workshop = task->workshop;
  g_autofree char *key = task->key = memo_key(description);
  json_t *variant = look_up(task);
  if (variant || !task->make) return variant;
  // Another environment or another cache has the same key and yet needs a run of its own.
  g_autoptr(json_t) flight = wire_object("key", key, "cache", workshop->kits[KIT_HOST], NULL);
  json_object_set(flight, "roots", workshop->roots);
  g_autofree char *name = memo_key(flight);
  g_autoptr(GError) failure = NULL;
  variant = services_join(workshop->caller->services, name, make_once, task, &failure);
  if (failure && task->fails_alone && !task->started && failure->code != FAULT_CANCELLED)
    return make_once(task, error);
  if (failure) g_propagate_error(error, g_steal_pointer(&failure));
  return variant;
}

gboolean task_write(const Task *task, const char *name, const char *text, GError **error) {
  g_autofree char *path = g_build_filename(task->stage, name, NULL);
  return files_write(path, text, strlen(text), error);
}

gboolean task_write_all(const Task *task, const GPtrArray *files, GError **error) {
  EACH (const StagedFile, file, files) {
    g_autofree char *path = g_build_filename(task->stage, file->path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);  // a failure shows in the write
    if (!files_exist(path, NULL) && !task_write(task, file->path, file->text, error)) return FALSE;
  }
  return TRUE;
}

gboolean task_try(const Task *task, const Strings *argv, ProcessResult *outcome, GError **error) {
  const Workshop *workshop = task->workshop;
  const Caller *caller = workshop->caller;
  g_auto(GStrv) env = g_environ_setenv(g_strdupv(workshop->env), "TMPDIR", task->stage, TRUE);
  Process step = {task->title ? task->file : NULL, task->title, argv, task->stage, env,
                  LIMIT_COMPILE_SECONDS,           !task->title};
  if (wire_flag(caller->request, "verbose")) {
    g_autofree char *command = strings_quote(argv);
    services_note(caller->services, "run: %s", command);
  }
  return services_run(caller->services, &step, outcome, error);
}

gboolean task_diagnose(const Task *task, const Strings *argv, const ProcessResult *outcome,
                       GError **error) {
  const Workshop *workshop = task->workshop;
  return diagnose_failure(workshop->caller, workshop->target, workshop->snapshot, task->tool, argv,
                          outcome, error);
}

gboolean task_run(const Task *task, const Strings *argv, ProcessResult *outcome, GError **error) {
  g_auto(ProcessResult) own = {0};
  if (!outcome) outcome = &own;
  return task_try(task, argv, outcome, error) &&
         (outcome->status == 0 || task_diagnose(task, argv, outcome, error));
}

gboolean task_note_headers(Task *task, const Strings *search, const Strings *read, GError **error) {
  const Workshop *workshop = task->workshop;
  g_autoptr(Strings) own = strings_new();
  strings_push(own, task->stage, workshop->kits[KIT_PREFIX], workshop->kits[KIT_HOST],
               workshop->kits[KIT_DEVICE], NULL);
  InputsContext context = {workshop->caller->storage, workshop->roots, search, own, task->started};
  return inputs_add_headers(task->inputs, &context, read) || task_fail_unsteady(error);
}

gboolean task_note_depfile(Task *task, const Strings *search, GError **error) {
  g_autofree char *path = g_build_filename(task->stage, "deps.d", NULL);
  g_autofree char *text = files_read(path, NULL, error);
  g_autoptr(Strings) listed = text ? inputs_parse_depfile(text, task->stage) : NULL;
  g_autoptr(Strings) read = strings_new();
  EACH (const char, file, listed)
    if (!words_end(".gch .pch", file)) strings_add(read, file);
  return text && task_note_headers(task, search, read, error);
}

json_t *task_finish(Task *task, const char *output, GError **error) {
  Storage *storage = task->workshop->caller->storage;
  g_autofree char *path = g_build_filename(task->stage, output, NULL);
  g_autofree char *inputs = inputs_store(task->inputs, storage, error);
  g_autofree char *blob =
      inputs ? storage_add_file(storage, path, strrchr(output, '.'), error) : NULL;
  if (!blob) return NULL;
  return json_pack("{ss s{ss ss}}", "id", inputs, "blobs", "output", blob, "inputs", inputs);
}
