// Libraries in one file, to carry to another machine. docs/cache.md has the grammar.
#pragma once

#include "cache/local_cache.h"

// Writes the libraries under `keys`, with their blobs and histories, and returns their labels.
Strings *archive_export(const LocalCache *cache, const Strings *keys, const char *path,
                        GError **error);
// Adds an archive's records to the store, and returns its libraries' labels. Nothing is added
// unless the whole archive is valid.
Strings *archive_import(Store *store, const char *path, GError **error);
