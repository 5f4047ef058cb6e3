// A manifest: what a remote store holds under one key. Each entry is {"variant", "sizes": {blob
// name: bytes}} and has a signature of its own, so that builders with different keys can add to one
// manifest without vouching for each other. docs/cache.md has the grammar.
#pragma once

#include "cache/keyring.h"

#define MANIFEST_MAX_BYTES (4 << 20)
#define MANIFEST_MAX_ENTRIES 16
#define MANIFEST_MAX_BLOB_BYTES ((gint64)4 << 30)

// The entries that one of `trusted` signed for `key`, newest first. `refused` counts the others; a
// text that is no manifest counts as one.
json_t *manifest_read(const char *text, const char *key, const Keyring *trusted, guint *refused);
// Whether `text` is a manifest of another format, which must be left alone.
gboolean manifest_is_foreign(const char *text);
// The manifest `text` (which may be anything) with `entry` signed and put first, in place of the
// signer's earlier one for the same variant. NULL where the entry is too large or signing fails.
char *manifest_add(const char *text, const char *key, const json_t *entry, const Keyring *signer);
