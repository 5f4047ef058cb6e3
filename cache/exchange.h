// Moving variants between the local cache and a remote store. These functions block. A
// transient failure is retried. After any other, or the last attempt, every process that shares the
// cache backs off from that remote for a while.
#pragma once

#include "cache/keyring.h"
#include "cache/local_cache.h"
#include "cache/remote.h"

#define EXCHANGE_BACKOFF_SECONDS 60
#define EXCHANGE_ATTEMPTS 5

typedef struct {
  const LocalCache *cache;  // the local side, which also records the remote's failures
  const Remote *remote;     // the other side
  // Performs one transfer over HTTP. A remote that is a folder does not need it.
  TransferResult (*perform)(const Remote *remote, Transfer *transfer, void *data);
  void *data;               // passed to `perform`
  gboolean ignore_backoff;  // try even a remote that has just failed
  TextMap *sent;  // the digests of the blobs that were uploaded and are not sent again; or NULL
} Exchange;

// The manifest's trusted entries, as manifest_read returns them; empty on a miss.
json_t *exchange_look_up(const Exchange *exchange, const char *key, const Keyring *trusted,
                         guint *refused, GError **error);
// Brings one blob of a known size into the local cache, unless it is there.
gboolean exchange_fetch(const Exchange *exchange, const char *name, gint64 size, GError **error);
// Uploads a variant's blobs, and then the manifest that names them.
gboolean exchange_upload(const Exchange *exchange, const char *key, const json_t *variant,
                         const Keyring *signer, GError **error);
// Why the last lookup, or the last upload, failed; NULL where it did not.
GError *exchange_last_fault(const Exchange *exchange, gboolean uploading);
