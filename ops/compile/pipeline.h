// Makes one library from a scanned plan: each file's object and images, then the link.
#pragma once

#include "ops/compile/build.h"

typedef struct {
  Strings *archs;  // the GPUs to serve; empty for portable PTX, or where there is no device code
  gboolean named;  // whether the user chose them
} Wish;

// Returns the library's variant, not yet published: link_library's members, and "id", "tools",
// "archs", "serves", "device_compiler", "notes" and "ingredients".
json_t *making_run(Plan *plan, const Wish *wish, GError **error);
// The commands that making_run would start with, one a line.
char *making_commands(Plan *plan, const Wish *wish, GError **error);
