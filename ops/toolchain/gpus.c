#include "base/endpoint.h"
#include "base/files.h"
#include "ops/tensorflow/parts.h"

json_t *worker_ask(const Caller *caller, const char *verb, const char *argument, GError **error) {
  g_autofree char *worker = endpoint_sibling("opkiln-worker");
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, worker, verb, argument, NULL);
  g_auto(ProcessResult) outcome = {0};
  if (!caller_ask(caller, argv, &outcome, error)) return NULL;
  json_t *answer = wire_load(outcome.out, strlen(outcome.out));
  if (answer) return answer;
  g_autofree char *problem =
      g_strdup_printf("the probe ended with status %d %s", outcome.status, g_strstrip(outcome.err));
  return wire_object("problem", problem, NULL);
}

static json_t *ask_driver(Memo *memo, GError **error) {
  memo_witness(memo, "/etc/ld.so.cache", NULL);
  memo_witness(memo, "/dev/nvidiactl", NULL);
  g_autoptr(Strings) folders = strings_split(wire_text(memo->question, "LD_LIBRARY_PATH"), ":");
  EACH (const char, folder, folders) memo_witness(memo, folder, "libcuda.so.1");
  json_t *answer = worker_ask(memo->caller, "gpu", NULL, error);
  memo->forget |= !wire_flag(answer, "settled");
  return answer;
}

json_t *gpus_find(const Caller *caller, GError **error) {
  // GPUs change with a restart, and a batch system shows each job its own through the cgroup.
  g_autofree char *boot = files_read("/proc/sys/kernel/random/boot_id", NULL, NULL);
  g_autofree char *cgroup = files_read("/proc/self/cgroup", NULL, NULL);
  g_autoptr(json_t) question = wire_object("boot", boot, "cgroup", cgroup, NULL);
  memo_add_variables(question, caller,
                     "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER LD_LIBRARY_PATH LD_PRELOAD");
  return memo_ask(caller, "gpus", question, ask_driver, NULL, error);
}
