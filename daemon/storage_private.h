// What the files behind daemon/storage.h share.
#pragma once

#include "cache/local_cache.h"
#include "cache/remote.h"
#include "daemon/storage.h"

struct Storage {
  Services *services;
  Settings *settings;
  LocalCache cache;
  GMutex lock;          // owns the rest, which is made at first need
  Strings *notes_sent;  // the notes that the caller has had
  Remote *remote;
  json_t *signed_sizes;  // blob name -> bytes, from trusted manifests
};

// The key that a record is filed under: `key` itself if it is a digest, or else its digest.
char *storage_key(const char *key);
// Sends the caller a note, unless it has had the same one.
void storage_note_once(Storage *storage, const char *note);

// Sets "remote" and "remote_fault" in `stats`, without using the network.
void storage_remote_describe(Storage *storage, json_t *stats);
// Uploads the records under `keys` now, and returns their labels.
Strings *storage_remote_push(Storage *storage, const Strings *keys, GError **error);
