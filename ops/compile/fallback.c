#include "ops/compile/fallback.h"

#include "ops/split/program.h"

// How often a build may start, when it has to restart.
#define MAX_ATTEMPTS 4

// The domain whose codes are Fallbacks.
#define STEP_FAILURE step_failure_quark()
GQuark step_failure_quark(void);

typedef struct {
  Diagnosis *diagnosis;  // NULL where no tool failed
} StepFailurePrivate;

static void step_failure_private_init(StepFailurePrivate *fields) { fields->diagnosis = NULL; }

static void step_failure_private_copy(const StepFailurePrivate *from, StepFailurePrivate *to) {
  to->diagnosis = from->diagnosis ? diagnosis_ref(from->diagnosis) : NULL;
}

static void step_failure_private_clear(StepFailurePrivate *fields) {
  g_clear_pointer(&fields->diagnosis, diagnosis_unref);
}

G_DEFINE_EXTENDED_ERROR(StepFailure, step_failure)

// The fault for each choice that could not be followed, where no diagnosis says better.
static const struct {
  FaultKind kind;
  const char *fix;
} kLastResorts[] = {
    [FALLBACK_RESTART] = {FAULT_SOURCE,
                          "Wait until the files are no longer being written, and build again."},
    [FALLBACK_NVCC] = {FAULT_UNSUPPORTED, NULL},
    [FALLBACK_GCC] = {FAULT_COMPILE, NULL},
};

static Fallback choose(const Diagnosis *diagnosis) {
  if (diagnosis->known) return FALLBACK_NONE;
  // NVRTC reads stand-in headers, so an error outside the user's files may be theirs.
  if (diagnosis->tool == TOOL_NVRTC && diagnosis->site != SITE_USER) return FALLBACK_NVCC;
  if (diagnosis->tool != TOOL_CLANG) return FALLBACK_NONE;
  // Most ops, and some of the headers that they include, were written for g++.
  gboolean in_header = diagnosis->site == SITE_INCLUDED && !diagnosis->missing_header;
  if (diagnosis->clang_only || in_header || diagnosis->site == SITE_NONE) return FALLBACK_GCC;
  return FALLBACK_NONE;
}

gboolean fallback_from_diagnosis(GError **error, Diagnosis *diagnosis) {
  GError *failure = g_error_new_literal(STEP_FAILURE, (int)choose(diagnosis), diagnosis->cause);
  step_failure_get_private(failure)->diagnosis = diagnosis_ref(diagnosis);
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean fallback_to(GError **error, Fallback fallback, const char *format, ...) {
  g_assert(fallback != FALLBACK_NONE);
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(STEP_FAILURE, (int)fallback, format, arguments));
  va_end(arguments);
  return FALSE;
}

gboolean fallback_restart(GError **error) {
  return fallback_to(error, FALLBACK_RESTART, "the build's inputs kept changing while it ran");
}

Fallback fallback_of(const GError *error) {
  if (error && error->domain == SPLIT_REFUSAL) return FALLBACK_NVCC;
  return error && error->domain == STEP_FAILURE ? (Fallback)error->code : FALLBACK_NONE;
}

const Diagnosis *fallback_diagnosis(const GError *error) {
  if (!error || error->domain != STEP_FAILURE) return NULL;
  return step_failure_get_private(error)->diagnosis;
}

void fallback_give_up(GError **error) {
  if (!error || !*error || (*error)->domain == FAULT) return;
  g_autoptr(GError) failure = g_steal_pointer(error);
  Fallback fallback = fallback_of(failure);
  const Diagnosis *diagnosis = fallback_diagnosis(failure);
  g_assert(diagnosis || fallback != FALLBACK_NONE);
  fault_set(error, fallback == FALLBACK_NONE ? diagnosis->kind : kLastResorts[fallback].kind,
            diagnosis ? diagnosis->fix : kLastResorts[fallback].fix, "%s", failure->message);
  if (diagnosis) fault_set_log(error, diagnosis->log);
}

gboolean fallback_start_again(int tries, GError **failure, GError **error) {
  if (fallback_of(*failure) == FALLBACK_RESTART && tries < MAX_ATTEMPTS) {
    g_clear_error(failure);
    return TRUE;
  }
  fallback_give_up(failure);
  g_propagate_error(error, g_steal_pointer(failure));
  return FALSE;
}
