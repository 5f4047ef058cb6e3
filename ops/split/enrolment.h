// Reads back, from a host object's type names, which kernels and variables the device must have.
#pragma once

#include "ops/split/syntax.h"

typedef struct {
  char *tag;         // the type name under which the host enrols it at load time
  char *expression;  // NVRTC's name expression for it
  char *check;       // a static_assert that its layout on the device is the host's
  int definition;    // the Decl.number of the kernel whose stub enrols it; -1 for a variable
} Enrolment;

// Whether a symbol is the type name of an enrolment.
gboolean enrolment_is_symbol(const char *symbol);
// Fails with a SPLIT_REFUSAL where the device view could not name the kernel. `demangled` may be
// NULL; `syntax` is the host's.
Enrolment *enrolment_parse(const char *symbol, const char *demangled, const Syntax *syntax,
                           GError **error);
void enrolment_free(void *enrolment);

// An anonymous namespace cannot be named, so in the device view each holds an inline one. This is
// its name, where `path` is what stands around it, as decl_path gives it.
char *enrolment_anonymous_name(const char *path);
