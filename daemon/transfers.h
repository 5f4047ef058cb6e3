// HTTP transfers, through libcurl's multi interface on the daemon's loop.
#pragma once

#include <uv.h>

#include "cache/remote.h"

// These two are for the loop's thread. Only a transfer under way keeps the loop alive.
gboolean transfers_start(uv_loop_t *loop);
void transfers_stop(void);
// Performs a transfer and waits for it, on any thread but the loop's. It gives up when `request` (a
// Request, or NULL) is cancelled.
TransferResult transfers_perform(const Remote *remote, Transfer *transfer, void *request);
