// The command's flags, and how they become members of a request.
#pragma once

#include "base/fault.h"

// Reads argv[1...] into `request`: flags whose member is among the words of `allowed`, and the
// other arguments as "paths".
gboolean options_parse(int argc, char **argv, const char *allowed, json_t *request, GError **error);
// Prints a line of help for each allowed flag.
void options_print(const char *allowed);
