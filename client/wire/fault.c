#include "client/wire/fault.h"

// A message is three fields (cause, fix, log) parted by the ASCII unit separator.
#define SEPARATOR "\x1f"

static const struct {
  const char *name;
  int exit_status;
} kKinds[] = {
    [FAULT_USAGE] = {"usage", 2},
    [FAULT_SOURCE] = {"source", 1},
    [FAULT_CONFIG] = {"config", 1},
    [FAULT_COMPILE] = {"compile", 1},
    [FAULT_LINK] = {"link", 1},
    [FAULT_UNSUPPORTED] = {"unsupported", 1},
    [FAULT_NOT_CACHED] = {"not-cached", 1},
    [FAULT_LIMIT] = {"limit", 1},
    [FAULT_CACHE] = {"cache", 1},
    [FAULT_DAEMON] = {"daemon", 1},
    [FAULT_CANCELLED] = {"cancelled", 1},
    [FAULT_NO_PYTHON] = {"no-python", 3},
    [FAULT_NO_TENSORFLOW] = {"no-tensorflow", 3},
    [FAULT_NO_COMPILER] = {"no-compiler", 3},
    [FAULT_NO_CUDA_HEADERS] = {"no-cuda-headers", 3},
    [FAULT_NO_NVRTC] = {"no-nvrtc", 3},
    [FAULT_NO_NVCC] = {"no-nvcc", 3},
    [FAULT_NO_ARCH] = {"no-arch", 3},
    [FAULT_WANTS_NVCC] = {"unsupported", 1},
    [FAULT_WANTS_GCC] = {"compile", 1},
};

G_DEFINE_QUARK(opkiln_fault, fault)

gboolean fault_set(GError **error, FaultKind kind, const char *fix, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_set_error(error, FAULT, (int)kind, "%s" SEPARATOR "%s", g_strdelimit(cause, SEPARATOR, ' '),
              fix ? fix : "");
  return FALSE;
}

void fault_set_log(GError **error, const char *path) {
  if (!error || !*error || !path) return;
  g_autofree char *old = (*error)->message;
  (*error)->message = g_strconcat(old, SEPARATOR, path, NULL);
}

gboolean fault_is_in_sources(const GError *error) {
  return error && error->domain == FAULT &&
         words_have("source compile link unsupported no-nvcc", kKinds[error->code].name);
}

char *fault_cause(const GError *error) {
  return g_strndup(error->message, strcspn(error->message, SEPARATOR));
}

json_t *fault_to_json(const GError *error) {
  g_auto(GStrv) fields = g_strsplit(error->message, SEPARATOR, 3);
  guint count = g_strv_length(fields);
  return wire_object("kind", kKinds[error->domain == FAULT ? error->code : FAULT_DAEMON].name,
                     "message", fields[0], "fix", count > 1 && *fields[1] ? fields[1] : NULL, "log",
                     count > 2 ? fields[2] : NULL, NULL);
}

int fault_exit_status(const char *kind) {
  for (size_t i = 0; i < G_N_ELEMENTS(kKinds); i++)
    if (g_strcmp0(kKinds[i].name, kind) == 0) return kKinds[i].exit_status;
  return 1;
}
