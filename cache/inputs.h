// Whether the files that a build read are still as they were. Thread-safe.
#pragma once

#include "cache/site.h"

// Checks the list in the blob `name`, as ops/storage.h describes for storage_inputs_hold.
gboolean inputs_hold(const Site *site, const char *name, const json_t *roots, Strings *changed);
// How many paths this process has asked the file system about in such checks.
guint64 inputs_examined(void);
