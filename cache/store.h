// One request's handle on a cache folder: records, blobs, folders, logs and scratch files.
// Several threads may use it at once, and any number of processes and hosts may share the folder.
#pragma once

#include "base/fault.h"

#define STORE_FORMAT "v1"
// A use is written down only if the last one is older than this, so most hits write nothing.
#define STORE_TOUCH_SECONDS 5

typedef struct {
  char *folder;            // as the user named it
  char *root;              // the part of it that has this format
  GMutex lock;             // guards the rest
  char *scratch;           // the handle's scratch folder; NULL until it is needed
  guint scratch_names;     // how many names were handed out in `scratch`
  gint64 scratch_created;  // when `scratch` was made, in seconds since the epoch
  gint64 added;            // bytes written that maintenance_enforce_cap has yet to count
} Store;

// A handle. It touches nothing: cache/local_cache.h decides whether the folder is fit for use.
Store *store_new(const char *folder);
// Removes the handle's scratch folder too.
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

// Where a record or a blob lives. The name must be valid.
char *store_record_path(const Store *store, const char *key);
char *store_blob_path(const Store *store, const char *name);

// The record under `key`, or NULL where it is absent or damaged. `use` protects it from eviction.
json_t *store_record(Store *store, const char *key, gboolean use);
// Puts the variants of `record` ahead of those that its key has already.
gboolean store_publish(Store *store, const json_t *record, GError **error);

// Moves a scratch file into the store and returns its blob name.
char *store_add_file(Store *store, const char *path, const char *suffix, GError **error);
char *store_add_bytes(Store *store, const void *bytes, size_t size, const char *suffix,
                      GError **error);
// Moves a scratch file into the store, provided that it is the blob called `name`.
gboolean store_add_named(Store *store, const char *path, const char *name, GError **error);
// A blob's path once its digest is checked, or NULL.
char *store_blob(const Store *store, const char *name);
// Whether an intact blob is there; if so it is kept from eviction until a record can name it.
gboolean store_reuse_blob(Store *store, const char *name);

// An unused path in the handle's scratch folder.
char *store_scratch(Store *store, GError **error);
// A persistent folder that holds `files` ({relative path: text}), repaired if need be. A file that
// starts with #! is executable.
char *store_folder(Store *store, const json_t *files, GError **error);
// Keeps a log, in place of any with the same subject, and returns its path; or NULL.
char *store_log(Store *store, const char *subject, const char *text);
// Where the log with this subject would be.
char *store_log_path(const Store *store, const char *subject);
