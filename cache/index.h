// This host's SQLite index of a store. It only saves work: what each record names, and a running
// total of the size. Every function takes NULL for an index that could not be opened.
//
// A connection belongs to the thread that holds the claim in cache/maintenance.c, never to the
// loop.
#pragma once

#include "base/wire.h"

typedef struct Index Index;

// What a record says, as of `stamp`.
typedef struct {
  char *stamp;  // the record file's inode, size and ctime when it was read
  char *kind;   // as in the record
  char *label;  // as in the record
  char *blobs;  // the names of its blobs, separated by spaces
} IndexRow;

void index_row_clear(IndexRow *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IndexRow, index_row_clear)

// Opens the index inside a transaction, replacing a corrupt one. NULL where it is busy, or where
// the file system has no locks or no space.
Index *index_open(const char *root);
// Commits, or deletes the file if it proved corrupt.
void index_close(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_close)
// The file name of this host's index.
char *index_name(void);

// Fills `row` and returns TRUE if the key is there with this stamp.
gboolean index_find(Index *index, const char *key, const char *stamp, IndexRow *row);
void index_put(Index *index, const char *key, const IndexRow *row);
// Drops the rows whose keys are not in the set `keys`.
void index_keep_only(Index *index, GHashTable *keys);

// Adds to the running total and returns it; -1 where it was last measured before `since`.
gint64 index_add_size(Index *index, gint64 added, gint64 since);
// Sets the total to a measured one.
void index_set_size(Index *index, gint64 size);
