#include "ops/shim/replay.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/shim_paths.h"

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
  g_auto(GStrv) env = g_environ_setenv(caller_child_env(caller), SHIMS_OFF_VARIABLE, "1", TRUE);
  Process process = {.file = file,
                     .title = name,
                     .argv = argv,
                     .folder = folder,
                     .env = env,
                     .timeout_seconds = LIMIT_COMPILE_SECONDS};
  g_auto(ProcessResult) result = {0};
  if (!services_run(caller->services, &process, &result, error)) return FALSE;
  if (result.status == 0) return TRUE;
  return fault_set(error, FAULT_COMPILE, "Correct the source or the flags.",
                   "%s, which is not for a TensorFlow op library, failed in the real %s:\n%.4000s",
                   file, name, g_strchomp(result.err));
}

gboolean replay_object(const Caller *caller, const DeferredObject *deferred, GError **error) {
  const char *file = deferred->file;
  const char *member = deferred->member;
  g_autofree char *scratch = member ? storage_scratch(caller->storage, error) : NULL;
  if (member && !scratch) return FALSE;
  g_autofree char *object =
      member ? g_build_filename(scratch, path_name(member), NULL) : g_strdup(file);
  g_autoptr(Strings) compile = strings_copy(deferred->argv);
  strings_push(compile, "-o", object, NULL);
  if (!run(caller, compile, deferred->cwd, path_name(object), error)) return FALSE;
  if (!member) return TRUE;
  g_autoptr(Strings) archive = strings_new();
  strings_push(archive, "ar", "rs", file, object, NULL);
  return run(caller, archive, caller->cwd, path_name(file), error);
}
