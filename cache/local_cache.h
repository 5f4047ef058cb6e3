// Which folders hold a request's cache, and whether they can be trusted with code that will run.
#pragma once

#include "cache/settings.h"
#include "cache/store.h"

typedef struct {
  Store *store;      // takes everything that is written
  Store *read_only;  // the chosen folder, where it can only serve hits; or NULL
  char *note;        // why `store` is not the chosen folder; or NULL
} LocalCache;

// Fills `cache`, making folders as needed. Refuses a folder that other users can write.
gboolean local_cache_open(LocalCache *cache, const Settings *settings, GError **error);
void local_cache_clear(LocalCache *cache);
// A blob's checked path in either store, or NULL.
char *local_cache_blob(const LocalCache *cache, const char *name);
// The record under `key` with only the variants whose blobs are all intact; NULL where none is.
json_t *local_cache_complete_record(const LocalCache *cache, const char *key);
// The record under `key` with the variants of both stores, or NULL. Counts as a use.
json_t *local_cache_record(const LocalCache *cache, const char *key);
// What the library under `key` was made from: the history record that its `variant` names, cut down
// to that library. NULL where it is gone. It travels with the library, so that a miss on another
// machine can say what differs.
json_t *local_cache_history(const LocalCache *cache, const char *key, const json_t *variant);
