// Whether the files that a build read are still as they were. Thread-safe.
#pragma once

#include "cache/local_cache.h"

// Checks the list in the blob `name`, as ops/storage.h describes for storage_inputs_hold.
gboolean input_list_unchanged(const LocalCache *cache, const char *name, const json_t *roots,
                              Strings *changed);
// How many paths this process has asked the file system about in such checks.
guint64 input_list_paths_examined(void);
