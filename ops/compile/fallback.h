// What a build does when a step fails. The step's GError carries the choice as a value, up to the
// place that can act on it.
#pragma once

#include "ops/diagnose/failure.h"

typedef enum {
  FALLBACK_NONE,     // report the failure
  FALLBACK_RESTART,  // an input changed meanwhile, or a cache entry vanished: build again
  FALLBACK_NVCC,     // compile the whole file with nvcc
  FALLBACK_GCC,      // compile the whole library with g++
} Fallback;

// Each of these sets `error` and returns FALSE.

// A tool failed. Chooses from the diagnosis.
gboolean fallback_from_diagnosis(GError **error, Diagnosis *diagnosis);
// No tool failed, but its result could not be trusted. The message is the reason, for a note.
gboolean fallback_to(GError **error, Fallback fallback, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
gboolean fallback_restart(GError **error);

// The choice for any error, or for NULL. A file that ops/split refuses goes to nvcc.
Fallback fallback_of(const GError *error);
// The diagnosis behind an error, or NULL.
const Diagnosis *fallback_diagnosis(const GError *error);
// Makes the error, if any, a FAULT: there is no way left to try.
void fallback_give_up(GError **error);
// Whether a build that has started `tries` times should start again. Takes `*failure`, which
// otherwise becomes `error`, as a FAULT.
gboolean fallback_start_again(int tries, GError **failure, GError **error);
