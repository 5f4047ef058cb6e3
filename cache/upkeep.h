// Keeping a store small and sound. These functions block, and take turns on one lock, whose holder
// owns the SQLite connection.
#pragma once

#include "cache/survey.h"

typedef struct {
  guint checked;  // by upkeep_verify
  guint removed;
  guint spared;  // entries that stay only because they are in use
  gint64 freed;
  gint64 size;  // of the store afterwards
} Upkeep;

// After a request: counts what it added, and evicts if that passes `max_size`.
void upkeep_settle(Store *store, gint64 max_size);
// Removes leftovers, then the least recently used entries until the store fits in `max_size`.
Upkeep upkeep_collect(Store *store, gint64 max_size);
// Removes every library, and all else that no running build may need.
Upkeep upkeep_clear(Store *store);
// Reads every record and blob, and removes the damaged ones, adding their paths to `damaged`.
Upkeep upkeep_verify(Store *store, Strings *damaged);
// What the store holds, staging included in the room.
Survey *upkeep_survey(Store *store);
