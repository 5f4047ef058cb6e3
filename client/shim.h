// The compiler shims: this program, started under a compiler's name.
#pragma once

#include <glib.h>

// Whether a program of this name is a compiler shim.
gboolean shim_has_name(const char *name);
// Serves the compiler call in `argv`, or executes the real compiler called argv[0].
int shim_main(int argc, char **argv);
