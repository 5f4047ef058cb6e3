#include "cache/inventory.h"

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
  const char *folder;                  // under the store's root
  gboolean sharded;                    // by a name's first two digits
  gboolean (*owns)(const char *name);  // whether opkiln would give a file there this name
} kAreas[] = {
    [ENTRY_RECORD] = {"records", TRUE, digest_valid},
    [ENTRY_BLOB] = {"blobs", TRUE, record_blob_name_valid},
    [ENTRY_FOLDER] = {"folders", FALSE, digest_valid},
    [ENTRY_LOG] = {"logs", FALSE, is_log_name},
    [ENTRY_INDEX] = {"", FALSE, is_index_name},
};

typedef struct {
  Store *store;          // what is walked
  Index *index;          // may be NULL
  Inventory *inventory;  // the result so far
  GHashTable *blobs;     // name -> Entry
  GHashTable *keys;      // the set of the keys of readable records
  char *own_index;       // the file name of this host's index, which is never evicted
} Walk;

gboolean inventory_is_library(const Entry *entry) { return g_strcmp0(entry->kind, "library") == 0; }

char *inventory_path(const Store *store, const Entry *entry) {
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
    row = (IndexRow){.stamp = g_strdup(stamp),
                     .kind = g_strdup(wire_text(record, "kind")),
                     .label = g_strdup(wire_text(record, "label")),
                     .blobs = strings_join(names, " ")};
    index_put(walk->index, entry->name, &row);
  }
  g_hash_table_add(walk->keys, (char *)entry->name);
  entry->kind = g_string_chunk_insert_const(walk->inventory->texts, row.kind);
  entry->label = g_string_chunk_insert(walk->inventory->texts, row.label);
  g_autoptr(Strings) names = strings_split(row.blobs, " ");
  EACH (const char, name, names) {
    Entry *blob = g_hash_table_lookup(walk->blobs, name);
    entry->partial |= !blob;
    if (!blob) continue;
    blob->references++;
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
    gint64 usage = S_ISDIR(info.st_mode) ? disk_tree_usage(path) : disk_usage(info.st_size);
    walk->inventory->usage += usage;
    if (g_str_equal(name, walk->own_index)) continue;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.type = type,
                     .usage = usage,
                     .used = info.st_mtime * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000,
                     .name = g_string_chunk_insert(walk->inventory->texts, name)};
    g_ptr_array_add(walk->inventory->entries, entry);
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

Inventory *inventory_take(Store *store, Index *index) {
  Inventory *inventory = g_new0(Inventory, 1);
  inventory->entries = g_ptr_array_new_with_free_func(entry_free);
  inventory->texts = g_string_chunk_new(1 << 16);
  g_autoptr(GHashTable) blobs = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *own_index = index_name();
  Walk walk = {.store = store,
               .index = index,
               .inventory = inventory,
               .blobs = blobs,
               .keys = keys,
               .own_index = own_index};
  walk_folder(&walk, ENTRY_BLOB, "");  // first, so that records can find theirs
  for (EntryType type = 0; type < G_N_ELEMENTS(kAreas); type++)
    if (type != ENTRY_BLOB) walk_folder(&walk, type, "");
  index_keep_only(index, keys);
  g_ptr_array_sort(inventory->entries, compare_use);
  return inventory;
}

void inventory_free(Inventory *inventory) {
  gboolean large = inventory->entries->len > 5000;
  g_ptr_array_unref(inventory->entries);
  g_string_chunk_free(inventory->texts);
  g_free(inventory);
  if (large) malloc_trim(0);
}
