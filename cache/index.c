#include "cache/index.h"

#include <sqlite3.h>
#include <unistd.h>

#include "cache/disk.h"

#define BUSY_MILLISECONDS 100

// The journal is in memory: WAL does not work on network file systems, and an index that a crash
// damages is simply rebuilt.
static const char kPreamble[] =
    "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA cache_size = -512;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS records(key PRIMARY KEY, stamp, kind, label, blobs) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS total(only PRIMARY KEY, size, measured) WITHOUT ROWID;";

typedef enum { FIND, PUT, KEYS, DROP, GET_SIZE, SET_SIZE, QUERY_COUNT } Query;

static const char *const kQueries[] = {
    [FIND] = "SELECT kind, label, blobs FROM records WHERE key = ? AND stamp = ?",
    [PUT] = "REPLACE INTO records VALUES (?, ?, ?, ?, ?)",
    [KEYS] = "SELECT key FROM records",
    [DROP] = "DELETE FROM records WHERE key = ?",
    [GET_SIZE] = "SELECT size, measured FROM total",
    [SET_SIZE] = "REPLACE INTO total VALUES (1, ?, ?)",
};

struct Index {
  char *path;                          // of the database file
  sqlite3 *db;                         // inside a transaction from index_open to index_close
  sqlite3_stmt *queries[QUERY_COUNT];  // kQueries, prepared
  gboolean corrupt;                    // index_close is to delete the file
};

void index_row_clear(IndexRow *row) {
  g_clear_pointer(&row->stamp, g_free);
  g_clear_pointer(&row->kind, g_free);
  g_clear_pointer(&row->label, g_free);
  g_clear_pointer(&row->blobs, g_free);
}

char *index_name(void) {
  g_autofree char *host = g_strdup(g_get_host_name());
  g_strcanon(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
  return g_strdup_printf("index-%s.sqlite", host);
}

// SQLITE_ERROR stands for a schema or a format that is not ours.
static int note_result(Index *index, int result) {
  index->corrupt |= result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR;
  return result;
}

static gboolean connect_to(Index *index) {
  int result = sqlite3_open(index->path, &index->db);
  if (result == SQLITE_OK) result = sqlite3_busy_timeout(index->db, BUSY_MILLISECONDS);
  if (result == SQLITE_OK) result = sqlite3_exec(index->db, kPreamble, NULL, NULL, NULL);
  for (int i = 0; i < QUERY_COUNT && result == SQLITE_OK; i++)
    result = sqlite3_prepare_v2(index->db, kQueries[i], -1, &index->queries[i], NULL);
  return note_result(index, result) == SQLITE_OK;
}

Index *index_open(const char *root) {
  g_autofree char *name = index_name();
  for (gboolean first = TRUE;; first = FALSE) {
    g_autoptr(Index) index = g_new0(Index, 1);
    index->path = g_build_filename(root, name, NULL);
    if (connect_to(index)) return g_steal_pointer(&index);
    if (!index->corrupt || !first) return NULL;
  }
}

void index_close(Index *index) {
  if (!index) return;
  for (int i = 0; i < QUERY_COUNT; i++) sqlite3_finalize(index->queries[i]);
  if (index->db && !sqlite3_get_autocommit(index->db))
    note_result(index, sqlite3_exec(index->db, "COMMIT", NULL, NULL, NULL));
  sqlite3_close(index->db);
  if (index->corrupt) (void)unlink(index->path);
  g_free(index->path);
  g_free(index);
}

// Prepares a query with text parameters, ended by NULL.
G_GNUC_NULL_TERMINATED static sqlite3_stmt *begin(Index *index, Query which, ...) {
  sqlite3_stmt *query = index->queries[which];
  sqlite3_reset(query);
  va_list texts;
  va_start(texts, which);
  for (int position = 1;; position++) {
    const char *text = va_arg(texts, const char *);
    if (!text) break;
    sqlite3_bind_text(query, position, text, -1, SQLITE_STATIC);
  }
  va_end(texts);
  return query;
}

static gboolean step(Index *index, sqlite3_stmt *query) {
  return note_result(index, sqlite3_step(query)) == SQLITE_ROW;
}

static char *column(sqlite3_stmt *query, int position) {
  const char *text = (const char *)sqlite3_column_text(query, position);
  return g_strdup(text ? text : "");
}

gboolean index_find(Index *index, const char *key, const char *stamp, IndexRow *row) {
  if (!index) return FALSE;
  sqlite3_stmt *query = begin(index, FIND, key, stamp, NULL);
  if (!step(index, query)) return FALSE;
  *row = (IndexRow){.stamp = g_strdup(stamp),
                    .kind = column(query, 0),
                    .label = column(query, 1),
                    .blobs = column(query, 2)};
  sqlite3_reset(query);
  return TRUE;
}

void index_put(Index *index, const char *key, const IndexRow *row) {
  if (index)
    step(index, begin(index, PUT, key, row->stamp, row->kind, row->label, row->blobs, NULL));
}

void index_keep_only(Index *index, GHashTable *keys) {
  if (!index) return;
  g_autoptr(Strings) gone = strings_new();
  for (sqlite3_stmt *query = begin(index, KEYS, NULL); step(index, query);) {
    g_autofree char *key = column(query, 0);
    if (!g_hash_table_contains(keys, key)) strings_add(gone, key);
  }
  EACH (const char, key, gone) step(index, begin(index, DROP, key, NULL));
}

static void write_size(Index *index, gint64 size, gint64 measured) {
  sqlite3_stmt *query = begin(index, SET_SIZE, NULL);
  sqlite3_bind_int64(query, 1, size);
  sqlite3_bind_int64(query, 2, measured);
  step(index, query);
}

gint64 index_add_size(Index *index, gint64 added, gint64 since) {
  if (!index) return -1;
  sqlite3_stmt *query = begin(index, GET_SIZE, NULL);
  if (!step(index, query)) return -1;
  gint64 size = sqlite3_column_int64(query, 0);
  gint64 measured = sqlite3_column_int64(query, 1);
  sqlite3_reset(query);
  if (measured < since || measured > disk_now() || size < 0 || size > G_MAXINT64 - added) return -1;
  write_size(index, size + added, measured);
  return size + added;
}

void index_set_size(Index *index, gint64 size) {
  if (index) write_size(index, size, disk_now());
}
