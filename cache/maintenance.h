// Eviction and verification. These functions block, and take turns on each store.
#pragma once

#include "cache/inventory.h"

typedef struct {
  guint checked;  // records and blobs that maintenance_verify read
  guint removed;  // entries of any type
  guint spared;   // entries that stay only because they are in use
  gint64 freed;   // bytes
  gint64 size;    // of the store afterwards, in bytes
} MaintenanceReport;

// After a request: counts what it added, and evicts if that passes `max_size`.
void maintenance_enforce_cap(Store *store, gint64 max_size);
// Removes leftovers, then the least recently used entries until the store fits in `max_size`.
MaintenanceReport maintenance_collect(Store *store, gint64 max_size);
// Removes every library, and all else that no running build may need.
MaintenanceReport maintenance_clear(Store *store);
// Reads every record and blob, and removes the damaged ones, adding their paths to `damaged`.
MaintenanceReport maintenance_verify(Store *store, Strings *damaged);
// What the store holds, with the scratch folders counted in its usage.
Inventory *maintenance_inventory(Store *store);
