// Moving variants between a site and a remote store. These functions block. A remote that fails is
// left alone for a while, by every process that shares the site.
#pragma once

#include "cache/keys.h"
#include "cache/remote.h"
#include "cache/site.h"

#define EXCHANGE_REST_SECONDS 60

typedef struct {
  const Site *site;
  const Remote *remote;
  // Carries out one transfer over HTTP.
  TransferResult (*carry)(const Remote *remote, Transfer *transfer, void *data);
  void *data;
  gboolean insist;  // try even a remote that has just failed
} Exchange;

// The manifest's trusted entries, as manifest_read returns them; empty on a miss.
json_t *exchange_look_up(const Exchange *exchange, const char *key, const Keys *trusted,
                         guint *refused, GError **error);
// Brings one blob of a known size into the site, unless it is there.
gboolean exchange_fetch(const Exchange *exchange, const char *name, gint64 size, GError **error);
// Uploads a variant's blobs, and then the manifest that names them.
gboolean exchange_upload(const Exchange *exchange, const char *key, const json_t *variant,
                         const Keys *signer, GError **error);
// Why the last lookup, or the last upload, failed; NULL where it did not.
char *exchange_last_fault(const Exchange *exchange, gboolean uploading);
