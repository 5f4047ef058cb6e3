// The daemon's side of ops/storage.h: one request's handle on the cache. storage.c has the local
// functions, storage_remote.c the remote ones, and storage_stats.c the statistics.
#pragma once

#include "cache/local_cache.h"
#include "cache/remote.h"
#include "daemon/request.h"
#include "ops/storage.h"

struct Storage {
  Request *request;      // gets the notes, and can cancel transfers
  Settings *settings;    // from the request's environment
  LocalCache cache;      // the folders that `settings` lead to
  GMutex lock;           // guards the rest, which is NULL until it is needed
  Strings *notes_sent;   // so that the client gets each note once
  Remote *remote;        // the one that `settings` name
  json_t *signed_sizes;  // blob name -> bytes, from trusted manifests
  GError *remote_fault;  // see storage_remote_fault
};

// A request's thread: the cache as its environment names it. `request` must outlive it.
Storage *storage_open(Request *request, GError **error);
// A request's thread: removes its scratch folders, and evicts if it took the cache past its cap.
void storage_close(Storage *storage);

// The key that a record is stored under: `key` itself if it is a digest, or else its digest.
char *storage_key(const char *key);
// Sends the client a note, unless it has had the same one.
void storage_note_once(Storage *storage, const char *note);
