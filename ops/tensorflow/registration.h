// Finds the ops and kernels that a source registers: roughly in a skim, and exactly in what the
// compiler has preprocessed.
#pragma once

#include "base/schema.h"
#include "ops/split/token.h"

// The macros and functions that register an op, and a kernel.
#define OP_MACROS "REGISTER_OP REGISTER_SYSTEM_OP TF_NewOpDefinitionBuilder"
#define KERNEL_MACROS "REGISTER_KERNEL_BUILDER REGISTER_SYSTEM_KERNEL_BUILDER TF_NewKernelBuilder"

typedef struct {
  Strings *ops;          // names given to REGISTER_OP
  Strings *kernels;      // names of the ops that it registers kernels for
  Strings *guesses;      // what such a name may be, where macros hide it
  gboolean has_ops;      // whether it registers an op, even under a name that is hidden
  gboolean has_kernels;  // likewise, a kernel
} Registrations;

// `tokens` has the file's headers inlined. The caller owns the lists.
Registrations registration_read(const Tokens *tokens);
// Adds, as after -D, definitions that do for TensorFlow's TF_CALL_float(M) and its kin in a skim.
void registration_add_type_lists(Strings *defines);

// What a library registers.
typedef struct {
  Strings *ops;
  Strings *kernels;          // the names of the ops that it has kernels for
  gboolean unnamed_ops;      // it has further ops, whose names are computed when it loads
  gboolean unnamed_kernels;  // likewise
  Strings *lasting;          // what else, as tensorflow_lasting_registration words it
} Registered;
SCHEMA_DECLARE(Registered, registered)

// Adds what the output of a compiler's preprocessor registers.
void registration_read_preprocessed(const char *text, Registered *registered);

// Whether the token is the macro in REGISTER_KERNEL_BUILDER(Name("X").Device(DEVICE_GPU), XOp).
gboolean registration_is_of_gpu_kernel(const Tokens *tokens, int at);

// Quick tests of a file's bytes. Whether they name the usual macro for an op or a kernel:
gboolean registration_is_likely(const char *text);
// Whether they name any macro that is called like those:
gboolean registration_is_possible(const char *text);
