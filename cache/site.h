// Which folders hold a request's cache, and whether they can be trusted with code that will run.
#pragma once

#include "cache/settings.h"
#include "cache/store.h"

typedef struct {
  Store *store;      // takes everything that is written
  Store *read_only;  // the chosen folder, where it can only serve hits; or NULL
  char *note;        // why `store` is not the chosen folder; or NULL
} Site;

// Fills `site`, making folders as needed. Refuses a folder that other users can write.
gboolean site_open(Site *site, const Settings *settings, GError **error);
void site_clear(Site *site);
// A blob's checked path in either store, or NULL.
char *site_blob(const Site *site, const char *name);
// The record under `key` with only the variants whose blobs are all sound; NULL where none is.
json_t *site_whole_record(const Site *site, const char *key);
// The record under `key` with the variants of both stores, or NULL. Counts as a use.
json_t *site_record(const Site *site, const char *key);
// What the library under `key` was made from: the history record that its `variant` names, cut down
// to that library. NULL where it is gone. It travels with the library, so that a miss on another
// machine can say what differs.
json_t *site_history(const Site *site, const char *key, const json_t *variant);
