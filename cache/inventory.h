// Everything of opkiln's that a store holds at one moment. Files with other names are not its own,
// and are neither counted nor touched.
#pragma once

#include "cache/index.h"
#include "cache/store.h"

typedef enum { ENTRY_RECORD, ENTRY_BLOB, ENTRY_FOLDER, ENTRY_LOG, ENTRY_INDEX } EntryType;

typedef struct {
  EntryType type;     // decides which folder it is in
  guint references;   // of a blob: how many records name it
  gint64 usage;       // its disk space, in bytes
  gint64 used;        // its last use, in microseconds since the epoch
  const char *name;   // in its folder
  const char *kind;   // of a record; NULL where it is damaged
  const char *label;  // of a record
  GSList *blobs;      // of a record: the Entry of each blob that is there
  gboolean partial;   // of a record: it names a blob that is not there
  gboolean removed;   // evicted since the inventory was taken
} Entry;

typedef struct {
  GPtrArray *entries;   // Entry, the least recently used first
  gint64 usage;         // the disk space of all entries and of this host's index, in bytes
  GStringChunk *texts;  // owns the entries' strings
} Inventory;

// Walks the store, and brings the index (which may be NULL) up to date.
Inventory *inventory_take(Store *store, Index *index);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)
// Whether an entry is the record of a library.
gboolean inventory_is_library(const Entry *entry);
// Where an entry lives.
char *inventory_path(const Store *store, const Entry *entry);
