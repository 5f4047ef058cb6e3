#include "ops/commands/trial.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/embedded.h"
#include "ops/tensorflow/script.h"

#define MARK "\nopkiln-trial "

SCHEMA_DEFINE(Trial, FIELD_NUMBER(Trial, gpus), FIELD_STRINGS(Trial, devices),
              FIELD_TEXT(Trial, failure), FIELD_STRINGS(Trial, unloaded), FIELD_TEXT(Trial, log));

BuiltLibrary *trial_build(const Caller *caller, Environment *environment, gboolean cuda,
                          GError **error) {
  g_autofree char *folder = storage_scratch(caller->storage, error);
  if (!folder) return NULL;
  g_autofree char *host = g_build_filename(folder, "trial.cc", NULL);
  g_autofree char *device = g_build_filename(folder, "trial.cu", NULL);
  const char *paths[] = {host, device};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    const char *text = embedded_text(path_name(paths[i]));
    if (!files_write(paths[i], text, strlen(text), error)) return NULL;
  }
  g_autoptr(LibrarySpec) spec = spec_named("opkiln_trial");
  spec_add_source(spec, cuda ? device : host);
  return compile_library(caller, environment, spec, error);
}

static Trial *read_trial(const ProcessResult *result) {
  Trial *trial = script_report(result, MARK, &kTrial);
  if (!trial) return NULL;
  g_autoptr(Strings) lines = strings_split(result->err, "\n");
  EACH (const char, logged, lines) {
    g_auto(GStrv) name = pattern_match(
        "Could not (?:load dynamic|dlopen) library '(libcu(?!pti|da\\.)[^']*)'", logged);
    if (name) strings_add_once(trial->unloaded, name[1]);
  }
  return trial;
}

Trial *trial_run(const Caller *caller, const Python *python, const BuiltLibrary *library,
                 GError **error) {
  g_autoptr(Strings) arguments = strings_new();
  if (library) strings_add(arguments, library->path);
  if (library && library->device_compiler != DEVICE_NONE) strings_add(arguments, "--gpu");
  Script script = {
      .name = "run_op.py", .arguments = arguments, .file = "opkiln_trial", .title = "load and run"};
  g_auto(ProcessResult) result = {0};
  if (!script_run(caller, python, &script, &result, error)) return NULL;
  Trial *trial = read_trial(&result);
  if (trial && trial->failure) trial->log = storage_log(caller->storage, result.err);
  if (trial) return trial;
  g_autofree char *cause = g_strdup_printf("TensorFlow does not start (status %d)", result.status);
  script_fail(caller, &result, "Repair or reinstall TensorFlow in that environment.", cause, error);
  return NULL;
}
