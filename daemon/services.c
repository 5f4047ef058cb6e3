#include "daemon/services.h"

#include "base/bounds.h"
#include "daemon/children.h"
#include "daemon/server.h"
#include "ops/commands/commands.h"

// How compiler drivers report that one of their own children was killed.
static const char *const kKilledSigns[] = {
    "signal terminated program",          // gcc
    "terminated with signal",             // collect2
    "internal compiler error: Killed",    // gcc before 8
    "command failed due to signal",       // clang
    "unable to execute command: Killed",  // clang
    "died due to signal",                 // nvcc
};

gboolean services_cancelled(Services *services) { return g_atomic_int_get(&services->cancelled); }

static gboolean was_killed(const ProcessResult *outcome) {
  for (size_t i = 0; outcome->status && i < G_N_ELEMENTS(kKilledSigns); i++)
    if (strstr(outcome->err, kKilledSigns[i])) return TRUE;
  return outcome->status > 128 && outcome->status < 128 + NSIG;
}

gboolean services_run(Services *services, const Process *step, ProcessResult *outcome,
                      GError **error) {
  g_atomic_int_set(&services->ran_child, TRUE);
  ChildEnd end = children_run(services, step, outcome);
  if (end == CHILD_EXITED && was_killed(outcome)) {
    process_result_clear(outcome);
    end = children_run(services, step, outcome);
  }
  if (end == CHILD_CANCELLED) return request_fail_cancelled(error);
  if (end == CHILD_EXITED) return TRUE;
  return fault_set(error, FAULT_LIMIT,
                   "Check that the program works when run alone; if so, split the source.",
                   "%s (%s%s%s) did not finish within the limit of %d seconds",
                   (char *)strings_item(step->argv, 0), step->title ? step->title : "step",
                   step->file ? " of " : "", step->file ? step->file : "",
                   step->timeout_seconds > 0 ? step->timeout_seconds : LIMIT_COMPILE_SECONDS);
}

void services_note(Services *services, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  request_send(services, wire_object("event", "note", "text", text, NULL));
}

int services_slots(Services *services G_GNUC_UNUSED) { return children_slots(); }

void services_precompile_later(Services *services, const char *family, const Strings *flags) {
  server_later(commands_precompile_request(services->request, family, flags));
}

json_t *services_status(Services *services G_GNUC_UNUSED) { return server_status(); }
