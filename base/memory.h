// A failed allocation ends the process, so whoever is about to turn input into memory asks first.
#pragma once

#include "base/fault.h"

// What the machine and the cgroup allow, in bytes; set before any thread starts.
void memory_set_resident_limit(gint64 bytes);
// Whether `bytes` more fit under that and under the process's resource limits. The error says that
// `what` is too large, and names the limit.
gboolean memory_check(gint64 bytes, const char *what, GError **error);
