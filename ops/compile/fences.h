// The guard that tells the runtime which op is computing, and what users are told about fences.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

#define FENCES_CXX_REGISTRAR "_ZN10tensorflow14kernel_factory17OpKernelRegistrar12InitInternalE*"
// The symbols through which a library registers a kernel.
#define FENCES_REGISTRARS FENCES_CXX_REGISTRAR " TF_NewKernelBuilder TF_NewAsyncKernelBuilder"

// The object of opkiln/guard.cc. One serves every library for a TensorFlow and a compiler.
json_t *fences_guard(Workshop *workshop, GError **error);
// Makes what the link of a plan with device code will need, while its files compile. Returns the
// runtime's object.
json_t *fences_prepare(Workshop *workshop, const Plan *plan, GError **error);
// What holds for the library at `path`. `wrapped` are the symbols that its link wrapped, `shared`
// the paths of the user's shared libraries, and `whole` whether whole ops were to be fenced.
// Returns {"guarded": whether it registers kernels, all through the guard, "exposed": whether it
// has kernels without a guard and work that a fence would cover, "whole", "elsewhere": [the names
// of the shared libraries that register kernels]}.
json_t *fences_inspect(const char *path, const Strings *wrapped, const Strings *shared,
                       gboolean whole, GError **error);
// Appends to `notes` what is fenced and what is not, given link_library's variant.
void fences_note(const Plan *plan, const json_t *variant, json_t *notes);
