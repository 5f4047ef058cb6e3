#include "ops/toolchain/gpus.h"

#include "base/files.h"
#include "ops/memo.h"
#include "ops/toolchain/worker.h"

SCHEMA_DEFINE(Gpu, FIELD_TEXT(Gpu, name), FIELD_NUMBER(Gpu, arch));
SCHEMA_DEFINE(Gpus, FIELD_NUMBER(Gpus, driver), FIELD_LIST(Gpus, gpus, Gpu),
              FIELD_TEXT(Gpus, problem), FIELD_FLAG(Gpus, settled));

static void *ask_driver(Memo *memo, GError **error) {
  memo_depend_on(memo, "/etc/ld.so.cache", NULL);
  memo_depend_on(memo, "/dev/nvidiactl", NULL);
  g_autoptr(Strings) folders = strings_split(caller_variable(memo->caller, "LD_LIBRARY_PATH"), ":");
  EACH (const char, folder, folders) memo_depend_on(memo, folder, DRIVER_SONAME);
  Gpus *gpus = worker_ask(memo->caller, "gpu", NULL, &kGpus, error);
  if (gpus && !gpus->settled) memo->forget = TRUE;
  return gpus;
}

Gpus *gpus_find(const Caller *caller, GError **error) {
  static const MemoFunction kFunction = {.name = "gpus", .schema = &kGpus, .find = ask_driver};
  // GPUs change with a restart, and a batch system shows each job its own through the cgroup.
  g_autofree char *boot = files_read("/proc/sys/kernel/random/boot_id", NULL, NULL);
  g_autofree char *cgroup = files_read("/proc/self/cgroup", NULL, NULL);
  g_autoptr(TextMap) terms = terms_new("boot", boot, "cgroup", cgroup, NULL);
  memo_add_variables(terms, caller,
                     "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER LD_LIBRARY_PATH LD_PRELOAD");
  return memo_ask(caller, &kFunction, terms, NULL, error);
}

gboolean gpus_is_driver_symbol(const char *symbol) {
  return g_str_has_prefix(symbol, "cu") && g_ascii_isupper(symbol[2]);
}

gboolean gpus_is_runtime_symbol(const char *symbol) {
  const char *name = symbol + (g_str_has_prefix(symbol, "__") ? 2 : 0);
  return g_str_has_prefix(name, "cuda") && g_ascii_isupper(name[4]);
}
