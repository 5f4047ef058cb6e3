#include "ops/shim/replay.h"

#include "base/bounds.h"
#include "base/files.h"

static gboolean run(const Caller *caller, Strings *argv, const char *folder, const char *file,
                    GError **error) {
  g_autofree char *name = argv->pdata[0];
  argv->pdata[0] = caller_program(caller, name);
  if (!argv->pdata[0]) {
    return fault_set(error, g_str_equal(name, "nvcc") ? FAULT_NO_NVCC : FAULT_NO_COMPILER,
                     "Install it, or put its folder on PATH.",
                     "%s is not linked into a TensorFlow op library, so it needs the real %s, and "
                     "there is none on PATH",
                     file, name);
  }
  g_auto(GStrv) env = caller_child_env(caller);
  Process step = {file, name, argv, folder, env, LIMIT_COMPILE_SECONDS};
  g_auto(ProcessResult) outcome = {0};
  if (!services_run(caller->services, &step, &outcome, error)) return FALSE;
  return outcome.status == 0 ||
         fault_set(error, FAULT_COMPILE, "Correct the source or the flags.",
                   "%s, which is not for a TensorFlow op library, failed in the real %s:\n%.4000s",
                   file, name, g_strchomp(outcome.err));
}

gboolean replay_record(const Caller *caller, const json_t *record, GError **error) {
  const char *file = wire_text(record, "file");
  const char *member = wire_text(record, "member");
  g_autofree char *stage = member ? storage_scratch(caller->storage, error) : NULL;
  if (member && !stage) return FALSE;
  g_autofree char *object =
      member ? g_build_filename(stage, path_name(member), NULL) : g_strdup(file);
  g_autoptr(Strings) compile = wire_strings(record, "argv");
  strings_push(compile, "-o", object, NULL);
  if (!run(caller, compile, wire_text(record, "cwd"), path_name(object), error)) return FALSE;
  g_autoptr(Strings) archive = strings_new();
  strings_push(archive, "ar", "rs", file, object, NULL);
  return !member || run(caller, archive, caller->cwd, path_name(file), error);
}
