#include "cache/survey.h"

#include <malloc.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/record.h"

static gboolean is_log_name(const char *name) {
  return strspn(name, "0123456789abcdef") == 16 && g_str_equal(name + 16, ".log");
}

static gboolean is_index_name(const char *name) {
  return g_str_has_prefix(name, "index-") && g_str_has_suffix(name, ".sqlite");
}

static const struct {
  const char *folder;
  gboolean sharded;  // by a name's first two digits
  gboolean (*owns)(const char *name);
} kAreas[] = {
    [ENTRY_RECORD] = {"records", TRUE, digest_valid},
    [ENTRY_BLOB] = {"blobs", TRUE, record_blob_name_valid},
    [ENTRY_FOLDER] = {"folders", FALSE, digest_valid},
    [ENTRY_LOG] = {"logs", FALSE, is_log_name},
    [ENTRY_INDEX] = {"", FALSE, is_index_name},
};

typedef struct {
  Store *store;
  Index *index;
  Survey *survey;
  GHashTable *blobs;  // name -> Entry
  GHashTable *keys;
  char *own_index;
} Walk;

char *survey_path(const Store *store, const Entry *entry) {
  g_autofree char *shard = g_strndup(entry->name, kAreas[entry->type].sharded ? 2 : 0);
  return g_build_filename(store->root, kAreas[entry->type].folder, shard, entry->name, NULL);
}

static void describe_record(Walk *walk, Entry *entry, const struct stat *info) {
  g_autofree char *stamp = g_strdup_printf("%lx-%lx-%lx-%lx", info->st_ino, info->st_size,
                                           info->st_ctim.tv_sec, info->st_ctim.tv_nsec);
  g_auto(IndexRow) row = {0};
  if (!index_find(walk->index, entry->name, stamp, &row)) {
    g_autoptr(json_t) record = store_record(walk->store, entry->name, FALSE);
    if (!record) return;
    g_autoptr(Strings) names = record_blobs(record);
    row = (IndexRow){g_strdup(stamp), g_strdup(wire_text(record, "kind")),
                     g_strdup(wire_text(record, "label")), strings_join(names, " ")};
    index_put(walk->index, entry->name, &row);
  }
  g_hash_table_add(walk->keys, (char *)entry->name);
  entry->kind = g_string_chunk_insert_const(walk->survey->texts, row.kind);
  entry->label = g_string_chunk_insert(walk->survey->texts, row.label);
  g_autoptr(Strings) names = strings_split(row.blobs, " ");
  EACH (const char, name, names) {
    Entry *blob = g_hash_table_lookup(walk->blobs, name);
    entry->partial |= !blob;
    if (!blob) continue;
    blob->users++;
    entry->blobs = g_slist_prepend(entry->blobs, blob);
  }
}

static void walk_folder(Walk *walk, EntryType type, const char *shard) {
  g_autofree char *folder = g_build_filename(walk->store->root, kAreas[type].folder, shard, NULL);
  g_autoptr(Strings) names = disk_list(folder);
  EACH (const char, name, names) {
    if (kAreas[type].sharded && !*shard) {
      if (strlen(name) == 2) walk_folder(walk, type, name);
      continue;
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat info;
    if (!kAreas[type].owns(name) || !g_str_has_prefix(name, shard) || lstat(path, &info) < 0)
      continue;
    gint64 room = S_ISDIR(info.st_mode) ? disk_tree_room(path) : disk_room(info.st_size);
    walk->survey->room += room;
    if (g_str_equal(name, walk->own_index)) continue;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.type = type,
                     .room = room,
                     .used = info.st_mtime * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000,
                     .name = g_string_chunk_insert(walk->survey->texts, name)};
    g_ptr_array_add(walk->survey->entries, entry);
    if (type == ENTRY_BLOB) g_hash_table_insert(walk->blobs, (char *)entry->name, entry);
    if (type == ENTRY_RECORD) describe_record(walk, entry, &info);
  }
}

static void entry_free(void *entry) {
  g_slist_free(((Entry *)entry)->blobs);
  g_free(entry);
}

static int compare_use(const void *a, const void *b) {
  gint64 left = (*(Entry *const *)a)->used;
  gint64 right = (*(Entry *const *)b)->used;
  return (left > right) - (left < right);
}

Survey *survey_take(Store *store, Index *index) {
  Survey *survey = g_new0(Survey, 1);
  survey->entries = g_ptr_array_new_with_free_func(entry_free);
  survey->texts = g_string_chunk_new(1 << 16);
  g_autoptr(GHashTable) blobs = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *own_index = index_name();
  Walk walk = {store, index, survey, blobs, keys, own_index};
  walk_folder(&walk, ENTRY_BLOB, "");  // first, so that records can find theirs
  for (EntryType type = 0; type < G_N_ELEMENTS(kAreas); type++)
    if (type != ENTRY_BLOB) walk_folder(&walk, type, "");
  index_keep_only(index, keys);
  g_ptr_array_sort(survey->entries, compare_use);
  return survey;
}

void survey_free(Survey *survey) {
  gboolean large = survey->entries->len > 5000;
  g_ptr_array_unref(survey->entries);
  g_string_chunk_free(survey->texts);
  g_free(survey);
  if (large) malloc_trim(0);
}
