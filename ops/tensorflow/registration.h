// Finds the ops and kernels that a source registers, from tokens whose macros are not expanded.
#pragma once

#include "ops/split/token.h"

typedef struct {
  Strings *ops;          // names given to REGISTER_OP
  Strings *kernels;      // names of the ops that it registers kernels for
  Strings *guesses;      // what such a name may be, where macros hide it
  gboolean has_ops;      // whether it registers an op, even under a name that is hidden
  gboolean has_kernels;  // likewise, a kernel
} Registrations;

// `tokens` has the file's headers inlined. The caller owns the lists.
Registrations registration_read(const Tokens *tokens);
// Whether the token is the macro in REGISTER_KERNEL_BUILDER(Name("X").Device(DEVICE_GPU), XOp).
gboolean registration_is_of_gpu_kernel(const Tokens *tokens, int at);

// Quick tests of a file's bytes. Whether they name the usual macro for an op or a kernel:
gboolean registration_is_likely(const char *text);
// Whether they name any macro that is called like those:
gboolean registration_is_possible(const char *text);
