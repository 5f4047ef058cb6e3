// Staging folders, where a request works. Their names say whose they are and when they began, so
// that anyone can tell the live from the abandoned without a lock.
#pragma once

#include "base/fault.h"

// A new folder under `root`/staging.
char *staging_create(const char *root, GError **error);

typedef struct {
  gint64 oldest;  // when the oldest live folder began; G_MAXINT64 where there is none
  gint64 room;    // what the live ones take
} StagingState;

// Looks at every staging folder but `own` (which may be NULL). `tidy` removes the abandoned ones.
StagingState staging_survey(const char *root, const char *own, gboolean tidy);
