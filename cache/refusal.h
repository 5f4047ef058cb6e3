// What it means when a server does not do as it was asked.
#pragma once

#include "cache/remote.h"

typedef struct {
  long status;         // HTTP's
  const char *body;    // or its start
  const char *region;  // from the header x-amz-bucket-region, or NULL
} Refusal;

// Whether a request that got this status is worth making again.
gboolean refusal_is_transient(long status);
// TRANSFER_MISS, or else TRANSFER_FAILED with the cause and the fix in `transfer`.
TransferResult refusal_read(const Remote *remote, Transfer *transfer, const Refusal *refusal);
