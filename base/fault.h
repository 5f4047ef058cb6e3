// Failures as users see them: a GError whose code is the kind and whose message is the cause,
// with a fix and a log as further fields.
#pragma once

#include "base/wire.h"

#define FAULT fault_quark()

typedef enum {
  FAULT_USAGE,
  FAULT_SOURCE,
  FAULT_CONFIG,
  FAULT_COMPILE,
  FAULT_LINK,
  FAULT_UNSUPPORTED,
  FAULT_NOT_CACHED,
  FAULT_LIMIT,
  FAULT_CACHE,
  FAULT_DAEMON,
  FAULT_CANCELLED,
  FAULT_NO_PYTHON,
  FAULT_NO_TENSORFLOW,
  FAULT_NO_COMPILER,
  FAULT_NO_CUDA_HEADERS,
  FAULT_NO_NVRTC,
  FAULT_NO_NVCC,
  FAULT_NO_ARCH,
  FAULT_NO_PROTOC,
} FaultKind;

GQuark fault_quark(void);

// Sets `error` and returns FALSE. `fix` may be NULL. Whatever has the form of a credential is left
// out of both texts, whichever flag or variable it came from.
gboolean fault_set(GError **error, FaultKind kind, const char *fix, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Names the file that holds the full output behind a failure.
void fault_set_log(GError **error, const char *path);
// Names the symbols that a library needs and nothing defines.
void fault_set_undefined(GError **error, const Strings *symbols);
// A new list of those; empty for any other failure, and for NULL.
Strings *fault_undefined(const GError *error);
// Whether other sources could still be built on this machine.
gboolean fault_is_in_sources(const GError *error);
// FAULT_DAEMON for an error of another domain.
FaultKind fault_kind(const GError *error);
// What the user can do, or NULL.
const char *fault_fix(const GError *error);
// The path that fault_set_log named, or NULL.
const char *fault_log(const GError *error);
// The command's exit status for it.
int fault_status(const GError *error);
// Likewise for a kind's name.
int fault_exit_status(const char *kind);
// As the socket carries it: {"kind", "message", "fix", "log"}.
json_t *fault_to_json(const GError *error);
