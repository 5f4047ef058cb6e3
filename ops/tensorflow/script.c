#include "ops/tensorflow/script.h"

#include "base/bounds.h"
#include "ops/embedded.h"

gboolean script_run(const Caller *caller, const Python *python, const Script *script,
                    ProcessResult *result, GError **error) {
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, python->executable, "-c", embedded_text(script->name), NULL);
  strings_add_all(argv, script->arguments);
  g_auto(GStrv) env = caller_child_env(caller);
  Process process = {.file = script->file,
                     .title = script->title,
                     .argv = argv,
                     .folder = caller->cwd,
                     .env = env,
                     .timeout_seconds = 2 * LIMIT_PROBE_SECONDS};
  return services_run(caller->services, &process, result, error);
}

void *script_report(const ProcessResult *result, const char *mark, const Schema *schema) {
  const char *line = g_strrstr(result->out, mark);
  if (!line) return NULL;
  line += strlen(mark);
  return schema_parse(schema, line, strcspn(line, "\n"));
}

void script_fail(const Caller *caller, const ProcessResult *result, const char *fix,
                 const char *cause, GError **error) {
  g_autoptr(Strings) lines = strings_split(result->err, "\n");
  fault_set(error, FAULT_NO_TENSORFLOW, fix, "%s: %.300s", cause,
            lines->len ? (char *)lines->pdata[lines->len - 1] : "no message");
  g_autofree char *log = storage_log(caller->storage, result->err);
  fault_set_log(error, log);
}
