// The running program's own file, which an upgrade may move, remove or replace at any time.
#pragma once

#include <glib.h>

// The path that the program had at the first call, which `main` makes; NULL without /proc.
const char *self_path(void);
// Whether that path now leads to another file, or to none.
gboolean self_is_replaced(void);
