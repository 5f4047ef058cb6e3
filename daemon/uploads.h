// Uploads to a remote cache in the background. They outlive the requests that queue them.
#pragma once

#include "cache/exchange.h"

// Any thread: queues the upload of `variant`, signed by `signer`. It copies or references all that
// it is given. A failure is left for exchange_last_fault to report.
void uploads_queue(const LocalCache *cache, Remote *remote, Keyring *signer, const char *key,
                   const json_t *variant);
// Any thread: how many are waiting or running.
int uploads_count(void);
// After transfers_stop: gives the abandoned uploads up to a second to end, so that none is inside
// libcrypto at the exit.
void uploads_await_end(void);
