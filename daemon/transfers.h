// HTTP transfers. Each runs on a thread of its own, which its caller can walk away from: a resolver
// or a disk may never answer, and libcurl waits for both.
#pragma once

#include "cache/remote.h"

// Performs a transfer and waits for it, on any thread but the loop's. It gives up when `request` (a
// Request, or NULL) is cancelled. Only after a transient failure may the file be used again.
TransferResult transfers_perform(const Remote *remote, Transfer *transfer, void *request);
// As the daemon ends: cancels every transfer, and any later one.
void transfers_stop(void);
