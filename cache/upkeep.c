#include "cache/upkeep.h"

#include <stdio.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/staging.h"

// A path that was handed out stays for this long, so that its caller can load it.
#define GRACE_SECONDS (60 + 2 * STORE_TOUCH_SECONDS)
// The running total misses what other hosts add, so it is measured again this often.
#define MEASURE_SECONDS 600
#define SPARE_NOTHING G_MAXINT64

static GMutex upkeep_lock;

typedef struct {
  Store *store;
  Survey *survey;
  gint64 horizon;  // entries used since this time stay
  Upkeep done;
} Sweep;

// A hit races with eviction: (1) the sweep sees an old record; (2) a request marks it used and
// hands out its blob; (3) the sweep deletes both. So the sweep moves the entry away and then reads
// its date, while a request sets the date and then looks for the entry. One of them notices.
static gboolean retire(Sweep *sweep, const char *path) {
  g_autofree char *aside = store_scratch(sweep->store, NULL);
  struct stat info;
  if (lstat(path, &info) == 0 && info.st_mtime >= sweep->horizon) return FALSE;
  if (!aside || rename(path, aside) < 0) {  // a full disk must not stop eviction
    disk_remove(path);
    return lstat(path, &info) < 0;
  }
  if (lstat(aside, &info) == 0 && info.st_mtime >= sweep->horizon && rename(aside, path) == 0)
    return FALSE;
  disk_remove(aside);
  return TRUE;
}

static void evict(Sweep *sweep, Entry *entry) {
  if (entry->gone || entry->users) return;
  g_autofree char *path = survey_path(sweep->store, entry);
  if (entry->used / G_USEC_PER_SEC >= sweep->horizon || !retire(sweep, path)) {
    sweep->done.spared += entry->type != ENTRY_BLOB;
    return;
  }
  entry->gone = TRUE;
  sweep->done.removed++;
  sweep->done.freed += entry->room;
  sweep->done.size -= entry->room;
  for (GSList *link = entry->blobs; link; link = link->next) {
    Entry *blob = link->data;
    blob->users--;
    evict(sweep, blob);
  }
}

// Past `max_size` it evicts a tenth more, so that the next build need not sweep again.
static Upkeep sweep_store(Store *store, Index *index, gint64 max_size, gint64 spare_since) {
  StagingState staging = staging_survey(store->root, store->staging, TRUE);
  g_autoptr(Survey) survey = survey_take(store, index);
  Sweep sweep = {store, survey, spare_since, {.size = survey->room + staging.room}};
  if (spare_since == SPARE_NOTHING) {  // a running build makes libraries, and needs none
    EACH (Entry, entry, survey->entries)
      if (g_strcmp0(entry->kind, "library") == 0) evict(&sweep, entry);
  }
  sweep.horizon = MIN(spare_since, staging.oldest - GRACE_SECONDS);
  EACH (Entry, entry, survey->entries) {
    if (entry->type == ENTRY_BLOB || (entry->type == ENTRY_RECORD && !entry->kind))
      evict(&sweep, entry);
  }
  sweep.done.spared = 0;
  gint64 goal = sweep.done.size > max_size ? max_size - max_size / 10 : max_size;
  EACH (Entry, entry, survey->entries) {
    if (sweep.done.size <= goal) break;
    evict(&sweep, entry);
  }
  index_set_size(index, sweep.done.size - staging.room);
  return sweep.done;
}

void upkeep_settle(Store *store, gint64 max_size) {
  if (!store->added) return;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&upkeep_lock);
  StagingState staging = staging_survey(store->root, store->staging, TRUE);
  g_autoptr(Index) index = index_open(store->root);
  gint64 size = index_add_size(index, store->added, disk_now() - MEASURE_SECONDS);
  store->added = 0;
  if (size < 0 || size + staging.room > max_size)
    sweep_store(store, index, max_size, store->began - GRACE_SECONDS);
}

Upkeep upkeep_collect(Store *store, gint64 max_size) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&upkeep_lock);
  g_autoptr(Index) index = index_open(store->root);
  return sweep_store(store, index, max_size, disk_now() - GRACE_SECONDS);
}

Upkeep upkeep_clear(Store *store) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&upkeep_lock);
  g_autofree char *name = index_name();
  g_autofree char *path = g_build_filename(store->root, name, NULL);
  (void)unlink(path);
  return sweep_store(store, NULL, 0, SPARE_NOTHING);
}

static gboolean is_sound(const Entry *entry, const char *path) {
  if (entry->type == ENTRY_RECORD) return entry->kind != NULL;
  struct stat info;
  g_auto(Descriptor) fd = disk_open(path, &info);
  g_autofree char *digest = fd < 0 ? NULL : digest_descriptor(fd);
  return digest && g_str_has_prefix(entry->name, digest);
}

Upkeep upkeep_verify(Store *store, Strings *damaged) {
  g_autoptr(Survey) survey = survey_take(store, NULL);
  Upkeep done = {.size = survey->room};
  EACH (Entry, entry, survey->entries) {
    if (entry->type != ENTRY_RECORD && entry->type != ENTRY_BLOB) continue;
    g_autofree char *path = survey_path(store, entry);
    done.checked++;
    if (is_sound(entry, path) || access(path, F_OK) < 0) continue;
    strings_add(damaged, path);
    disk_remove(path);
    done.removed++;
    done.freed += entry->room;
    done.size -= entry->room;
  }
  return done;
}

Survey *upkeep_survey(Store *store) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&upkeep_lock);
  g_autoptr(Index) index = index_open(store->root);
  Survey *survey = survey_take(store, index);
  index_set_size(index, survey->room);
  survey->room += staging_survey(store->root, NULL, FALSE).room;
  return survey;
}
