// Scratch folders, where a request works; on disk they are under staging/. Their names say whose
// they are and when they were made, so that anyone can tell the live from the abandoned without a
// lock.
#pragma once

#include "base/fault.h"

// A new folder under `root`/staging.
char *scratch_create(const char *root, GError **error);

typedef struct {
  gint64 oldest;  // when the oldest live folder was made, in seconds; G_MAXINT64 for none
  gint64 usage;   // the disk space of those that remain, in bytes
} ScratchUsage;

// Measures every scratch folder but `own`, which may be NULL.
ScratchUsage scratch_scan(const char *root, const char *own, gboolean remove_abandoned);
