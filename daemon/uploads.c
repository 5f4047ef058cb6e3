#include "daemon/uploads.h"

#include "daemon/transfers.h"

#define UPLOAD_THREADS 4

// It owns all that it points to.
typedef struct {
  LocalCache cache;  // has the variant's blobs
  Remote *remote;    // gets them
  Keyring *signer;   // signs the manifest's entry
  char *key;         // of the record; a digest
  json_t *variant;   // as it was published
} Upload;

static GMutex pool_lock;  // guards `pool`
static GThreadPool *pool;
static int count;  // atomic

static void upload_run(void *data, G_GNUC_UNUSED void *shared) {
  Upload *upload = data;
  Exchange exchange = {
      .cache = &upload->cache, .remote = upload->remote, .perform = transfers_perform};
  exchange_upload(&exchange, upload->key, upload->variant, upload->signer, NULL);
  local_cache_clear(&upload->cache);
  remote_unref(upload->remote);
  g_ptr_array_unref(upload->signer);
  json_decref(upload->variant);
  g_free(upload->key);
  g_free(upload);
  g_atomic_int_add(&count, -1);
}

void uploads_queue(const LocalCache *cache, Remote *remote, Keyring *signer, const char *key,
                   const json_t *variant) {
  Upload *upload = g_new(Upload, 1);
  *upload = (Upload){.cache = {.store = store_new(cache->store->folder)},
                     .remote = remote_ref(remote),
                     .signer = g_ptr_array_ref(signer),
                     .key = g_strdup(key),
                     .variant = json_deep_copy(variant)};
  if (cache->read_only) upload->cache.read_only = store_new(cache->read_only->folder);

  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool_lock);
  if (!pool) pool = g_thread_pool_new(upload_run, NULL, UPLOAD_THREADS, FALSE, NULL);
  g_atomic_int_inc(&count);
  g_autoptr(GError) error = NULL;
  if (g_thread_pool_push(pool, upload, &error)) return;
  g_warning("an upload waits for a thread: %s", error->message);
}

int uploads_count(void) { return g_atomic_int_get(&count); }

void uploads_await_end(void) {
  for (int i = 0; i < 1000 && uploads_count() > 0; i++) g_usleep(1000);
}
