#include "ops/toolchain/worker.h"

#include "base/endpoint.h"

void *worker_ask(const Caller *caller, const char *verb, const char *argument, const Schema *schema,
                 GError **error) {
  g_autofree char *worker = endpoint_sibling("opkiln-worker");
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, worker, verb, argument, NULL);
  g_auto(ProcessResult) result = {0};
  if (!caller_ask(caller, argv, &result, error)) return NULL;
  void *answer = schema_parse(schema, result.out, strlen(result.out));
  if (answer) return answer;
  g_autofree char *problem =
      g_strdup_printf("the probe ended with status %d %s", result.status, g_strstrip(result.err));
  g_autoptr(json_t) failure = wire_object("problem", problem, NULL);
  return schema_read(schema, failure);
}
