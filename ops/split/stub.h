// In a host view: kernels become launch stubs, `<<<...>>>` becomes a call, and device variables
// enrol themselves. ops/include/opkiln/launch.h has the C++ that these edits name.
#pragma once

#include "ops/split/view.h"

// Replaces the body of a kernel's definition.
void stub_kernel(View *view, const Decl *kernel);
// Rewrites the launch whose `<<<` is at `at`. `kernels` holds the names of the file's kernels.
gboolean stub_launch(View *view, int at, GHashTable *kernels, GError **error);
// Enrols each variable of a declaration that is no template.
void stub_variables(View *view, const Decl *decl);
// Enrols an instance of a variable template where it is used. `at` is its name.
gboolean stub_variable_use(View *view, int at, GError **error);
// Whether the name in [first, last] is all the operand of decltype or alignof. It must then not be
// wrapped, since that would lose its declared type and alignment.
gboolean stub_is_decltype_operand(const Tokens *tokens, int first, int last);
