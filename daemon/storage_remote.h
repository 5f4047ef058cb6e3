// The remote half of ops/storage.h, and what `opkiln cache` needs of a remote.
#pragma once

#include "daemon/storage.h"

// Sets "remote" and "remote_fault" in `stats`, without using the network.
void storage_remote_describe(Storage *storage, json_t *stats);
// Uploads the records under `keys` now, and returns their labels.
Strings *storage_remote_push(Storage *storage, const Strings *keys, GError **error);
