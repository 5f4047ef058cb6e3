#include "base/fault.h"

#include "base/secrets.h"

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
    [FAULT_NO_PROTOC] = {"no-protoc", 3},
};

// What a fault holds beside its kind and its cause.
typedef struct {
  char *fix;         // NULL where there is none
  char *log;         // the path of a file with a tool's whole output, or NULL
  char **undefined;  // the symbols that a library lacks, or NULL
} FaultPrivate;

static void fault_private_init(FaultPrivate *fields) { *fields = (FaultPrivate){0}; }

static void fault_private_copy(const FaultPrivate *from, FaultPrivate *to) {
  *to = (FaultPrivate){.fix = g_strdup(from->fix),
                       .log = g_strdup(from->log),
                       .undefined = g_strdupv(from->undefined)};
}

static void fault_private_clear(FaultPrivate *fields) {
  g_free(fields->fix);
  g_free(fields->log);
  g_strfreev(fields->undefined);
}

G_DEFINE_EXTENDED_ERROR(Fault, fault)

gboolean fault_set(GError **error, FaultKind kind, const char *fix, const char *format, ...) {
  if (!error) return FALSE;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *shown = secrets_hide(cause);
  GError *fault = g_error_new_literal(FAULT, (int)kind, shown);
  fault_get_private(fault)->fix = fix && *fix ? secrets_hide(fix) : NULL;
  g_propagate_error(error, fault);
  return FALSE;
}

void fault_set_log(GError **error, const char *path) {
  if (!error || !*error) return;
  FaultPrivate *fields = fault_get_private(*error);
  g_assert(!fields->log);
  fields->log = g_strdup(path);
}

void fault_set_undefined(GError **error, const Strings *symbols) {
  if (!error || !*error) return;
  g_autofree char *joined = strings_join(symbols, "\n");
  fault_get_private(*error)->undefined = g_strsplit(joined, "\n", -1);
}

Strings *fault_undefined(const GError *error) {
  Strings *symbols = strings_new();
  char **list = error && error->domain == FAULT ? fault_get_private(error)->undefined : NULL;
  for (; list && *list; list++) strings_add(symbols, *list);
  return symbols;
}

FaultKind fault_kind(const GError *error) {
  return error->domain == FAULT ? (FaultKind)error->code : FAULT_DAEMON;
}

const char *fault_fix(const GError *error) {
  return error->domain == FAULT ? fault_get_private(error)->fix : NULL;
}

const char *fault_log(const GError *error) {
  return error->domain == FAULT ? fault_get_private(error)->log : NULL;
}

int fault_status(const GError *error) { return kKinds[fault_kind(error)].exit_status; }

gboolean fault_is_in_sources(const GError *error) {
  return error && words_have("source compile link unsupported no-nvcc no-protoc",
                             kKinds[fault_kind(error)].name);
}

json_t *fault_to_json(const GError *error) {
  return wire_object("kind", kKinds[fault_kind(error)].name, "message", error->message, "fix",
                     fault_fix(error), "log", fault_log(error), NULL);
}

int fault_exit_status(const char *kind) {
  for (size_t i = 0; i < G_N_ELEMENTS(kKinds); i++)
    if (g_strcmp0(kKinds[i].name, kind) == 0) return kKinds[i].exit_status;
  return 1;
}
