// The command in the place of a compiler.
#pragma once

#include <glib.h>

// Whether a program of this name is a stand-in compiler.
gboolean stand_in_named(const char *name);
// Serves the compiler call in `argv`, or becomes the real compiler called argv[0].
int stand_in_main(int argc, char **argv);
