// Reads back, from a host object's type names, which kernels and variables the device must have.
#pragma once

#include "client/wire/fault.h"

typedef struct {
  char *tag;         // the type name under which the host enrols it at load time
  char *expression;  // NVRTC's name expression for it
  char *check;       // a static_assert that its layout on the device is the host's
} Enrolment;

// Whether a symbol is the type name of an enrolment.
gboolean enrolment_is_symbol(const char *symbol);
// Fails with FAULT_WANTS_NVCC where the device view could not name the kernel. `demangled` may be
// NULL; `file` is for the message.
Enrolment *enrolment_parse(const char *symbol, const char *demangled, const char *file,
                           GError **error);
void enrolment_free(void *enrolment);
