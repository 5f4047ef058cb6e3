#include "cache/maintenance.h"

#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "cache/claim.h"
#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/scratch.h"

// A path that was handed out stays for this long, so that its caller can load it.
#define GRACE_SECONDS (60 + 2 * STORE_TOUCH_SECONDS)
// The running total misses what other hosts add, so it is measured again this often.
#define MEASURE_SECONDS 600
#define SPARE_NOTHING G_MAXINT64
// A finished build waits this long for another thread's sweep. The next measuring then counts it.
#define TURN_MICROSECONDS G_USEC_PER_SEC

typedef struct {
  Store *store;              // what is swept
  gint64 cutoff;             // entries used since this time, in seconds, stay
  MaintenanceReport report;  // what was done so far
} Sweep;

// A hit races with eviction: (1) the sweep sees an old record; (2) a request marks it used and
// hands out its blob; (3) the sweep deletes both. So the sweep moves the entry away and then reads
// its date, while a request sets the date and then looks for the entry. One of them notices.
static gboolean remove_if_unused(Sweep *sweep, const char *path) {
  g_autofree char *moved = store_scratch(sweep->store, NULL);
  struct stat info;
  if (lstat(path, &info) == 0 && info.st_mtime >= sweep->cutoff) return FALSE;
  if (!moved || rename(path, moved) < 0) {  // a full disk must not stop eviction
    disk_remove(path);
    return lstat(path, &info) < 0;
  }
  if (lstat(moved, &info) == 0 && info.st_mtime >= sweep->cutoff && rename(moved, path) == 0)
    return FALSE;
  disk_remove(moved);
  return TRUE;
}

static void evict(Sweep *sweep, Entry *entry) {
  if (entry->removed || entry->references) return;
  g_autofree char *path = inventory_path(sweep->store, entry);
  if (entry->used / G_USEC_PER_SEC < sweep->cutoff) entry->removed = remove_if_unused(sweep, path);
  if (!entry->removed) {
    if (entry->type != ENTRY_BLOB) sweep->report.spared++;
    return;
  }
  sweep->report.removed++;
  sweep->report.freed += entry->usage;
  sweep->report.size -= entry->usage;
  for (GSList *link = entry->blobs; link; link = link->next) {
    Entry *blob = link->data;
    g_assert(blob->references > 0);
    blob->references--;
    evict(sweep, blob);
  }
}

// Past `max_size` it evicts a tenth more, so that the next build need not sweep again.
static MaintenanceReport sweep_store(Store *store, Index *index, gint64 max_size,
                                     gint64 spare_since) {
  ScratchUsage scratch = scratch_scan(store->root, store->scratch, TRUE);
  g_autoptr(Inventory) inventory = inventory_take(store, index);
  Sweep sweep = {
      .store = store, .cutoff = spare_since, .report = {.size = inventory->usage + scratch.usage}};
  if (spare_since == SPARE_NOTHING) {  // a running build makes libraries, and needs none
    EACH (Entry, entry, inventory->entries)
      if (inventory_is_library(entry)) evict(&sweep, entry);
  }
  sweep.cutoff = MIN(spare_since, scratch.oldest - GRACE_SECONDS);
  EACH (Entry, entry, inventory->entries) {
    if (entry->type == ENTRY_BLOB || (entry->type == ENTRY_RECORD && !entry->kind))
      evict(&sweep, entry);
  }
  sweep.report.spared = 0;
  gint64 goal = sweep.report.size > max_size ? max_size - max_size / 10 : max_size;
  EACH (Entry, entry, inventory->entries) {
    if (sweep.report.size <= goal) break;
    evict(&sweep, entry);
  }
  index_set_size(index, sweep.report.size - scratch.usage);
  return sweep.report;
}

void maintenance_enforce_cap(Store *store, gint64 max_size) {
  if (!store->added) return;
  g_autoptr(Claim) claim = claim_take_within(store->root, TURN_MICROSECONDS);
  if (!claim) return;
  ScratchUsage scratch = scratch_scan(store->root, store->scratch, TRUE);
  g_autoptr(Index) index = index_open(store->root);
  gint64 size = index_add_size(index, store->added, disk_now() - MEASURE_SECONDS);
  store->added = 0;
  if (size < 0 || size + scratch.usage > max_size)
    sweep_store(store, index, max_size, store->scratch_created - GRACE_SECONDS);
}

MaintenanceReport maintenance_collect(Store *store, gint64 max_size) {
  g_autoptr(Claim) claim = claim_take(store->root);
  g_autoptr(Index) index = index_open(store->root);
  return sweep_store(store, index, max_size, disk_now() - GRACE_SECONDS);
}

MaintenanceReport maintenance_clear(Store *store) {
  g_autoptr(Claim) claim = claim_take(store->root);
  g_autofree char *name = index_name();
  g_autofree char *path = g_build_filename(store->root, name, NULL);
  (void)unlink(path);
  return sweep_store(store, NULL, 0, SPARE_NOTHING);
}

static gboolean is_intact(const Entry *entry, const char *path) {
  if (entry->type == ENTRY_RECORD) return entry->kind != NULL;
  struct stat info;
  g_auto(Descriptor) fd = files_open(path, &info);
  g_autofree char *digest = fd < 0 ? NULL : digest_descriptor(fd);
  return digest && g_str_has_prefix(entry->name, digest);
}

MaintenanceReport maintenance_verify(Store *store, Strings *damaged) {
  g_autoptr(Inventory) inventory = inventory_take(store, NULL);
  MaintenanceReport report = {.size = inventory->usage};
  EACH (Entry, entry, inventory->entries) {
    if (entry->type != ENTRY_RECORD && entry->type != ENTRY_BLOB) continue;
    g_autofree char *path = inventory_path(store, entry);
    report.checked++;
    if (is_intact(entry, path) || access(path, F_OK) < 0) continue;
    strings_add(damaged, path);
    disk_remove(path);
    report.removed++;
    report.freed += entry->usage;
    report.size -= entry->usage;
  }
  return report;
}

Inventory *maintenance_inventory(Store *store) {
  g_autoptr(Claim) claim = claim_take(store->root);
  g_autoptr(Index) index = index_open(store->root);
  Inventory *inventory = inventory_take(store, index);
  index_set_size(index, inventory->usage);
  inventory->usage += scratch_scan(store->root, NULL, FALSE).usage;
  return inventory;
}
