// Everything of opkiln's that a store holds at one moment. Files with other names are not its own,
// and are neither counted nor touched.
#pragma once

#include "cache/index.h"
#include "cache/store.h"

typedef enum { ENTRY_RECORD, ENTRY_BLOB, ENTRY_FOLDER, ENTRY_LOG, ENTRY_INDEX } EntryType;

typedef struct {
  EntryType type;
  guint users;  // of a blob: how many records name it
  gint64 room;
  gint64 used;        // in microseconds since the epoch
  const char *name;   // in its folder
  const char *kind;   // of a record; NULL where it is damaged
  const char *label;  // of a record
  GSList *blobs;      // of a record: the Entry of each blob that is there
  gboolean partial;   // of a record: it names a blob that is not there
  gboolean gone;
} Entry;

typedef struct {
  GPtrArray *entries;  // Entry, the least recently used first
  gint64 room;         // of all entries, and of this host's index
  GStringChunk *texts;
} Survey;

// Walks the store, and brings the index (which may be NULL) up to date.
Survey *survey_take(Store *store, Index *index);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)
// Where an entry lives.
char *survey_path(const Store *store, const Entry *entry);
