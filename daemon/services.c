#include "daemon/services.h"

#include "base/bounds.h"
#include "daemon/children.h"
#include "daemon/flight.h"
#include "daemon/idle_queue.h"
#include "daemon/status.h"
#include "ops/commands/commands.h"

// How compiler drivers report that one of their own children was killed.
static const char *const kKilledMessages[] = {
    "signal terminated program",          // gcc
    "terminated with signal",             // collect2
    "internal compiler error: Killed",    // gcc before 8
    "command failed due to signal",       // clang
    "unable to execute command: Killed",  // clang
    "died due to signal",                 // nvcc
};

static gboolean was_killed(const ProcessResult *result) {
  for (size_t i = 0; result->status && i < G_N_ELEMENTS(kKilledMessages); i++)
    if (strstr(result->err, kKilledMessages[i])) return TRUE;
  return result->status > 128 && result->status < 128 + NSIG;
}

gboolean services_run(Services *services, const Process *process, ProcessResult *result,
                      GError **error) {
  Request *request = services->request;
  g_atomic_int_set(&request->ran_child, TRUE);
  ChildEnd end = children_run(request, process, result);
  if (end == CHILD_EXITED && was_killed(result)) {
    process_result_clear(result);
    end = children_run(request, process, result);
  }
  if (end == CHILD_CANCELLED) return request_fail_cancelled(error);
  if (end == CHILD_EXITED) return TRUE;
  return fault_set(error, FAULT_LIMIT,
                   "Check that the program works when run alone; if so, split the source.",
                   "%s (%s%s%s) did not finish within the limit of %d seconds",
                   (char *)strings_item(process->argv, 0), process->title ? process->title : "step",
                   process->file ? " of " : "", process->file ? process->file : "",
                   process->timeout_seconds > 0 ? process->timeout_seconds : LIMIT_COMPILE_SECONDS);
}

void services_note(Services *services, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  request_note(services->request, text);
}

void services_library(Services *services, const char *name, const char *state) {
  request_library(services->request, name, state);
}

int services_slots(Services *services G_GNUC_UNUSED) { return children_slots(); }

json_t *services_join(Services *services, const char *key, Work work, void *data, GError **error) {
  return flight_join(services->request, key, work, data, error);
}

void services_precompile_later(Services *services, const char *family, const Strings *flags) {
  idle_queue_add(commands_precompile_request(services->request->body, family, flags));
}

json_t *services_status(Services *services G_GNUC_UNUSED) { return status_describe(); }
