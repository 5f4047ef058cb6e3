// The command in the place of a compiler.
#pragma once

#include <glib.h>

// Whether a program of this name is a stand-in compiler.
gboolean shim_named(const char *name);
// Serves the compiler call in `argv`, or becomes the real compiler called argv[0].
int shim_main(int argc, char **argv);
