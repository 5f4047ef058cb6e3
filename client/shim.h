// The compiler shims: this program, called by a compiler's name.
#pragma once

#include "base/text.h"

// Serves a compiler's command line, or runs the real compiler. Returns the exit status.
int shim_main(int argc, char **argv);
// The text of a script that runs the link to this program at `link`, and waits while an upgrade
// has left that dangling.
char *shim_script(const char *link);
// The folders of PATH, without those of shims.
Strings *shim_search_path(void);
// The program that a name would mean with no shims, or NULL.
char *shim_find_real(const char *name);
