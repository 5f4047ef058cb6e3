#include "cache/exchange.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "cache/claim.h"
#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/manifest.h"
#include "cache/record.h"

// A transfer gets the remote's time-out, and a second more for each of these.
#define SLOWEST_BYTES_PER_SECOND (256 << 10)
// The longest pause before the second attempt. It doubles for each further one.
#define FIRST_PAUSE_MS 200
// All the pauses of one transfer come to at most this many of the remote's time-outs.
#define PATIENCE_TIMEOUTS 6
#define GENERAL_FIX "Check the server, its address and the credentials."

// The state of a failing remote is a log in the store: its lines are the cause and the fix, and its
// date says when. The name includes a little of the credentials' digest, enough to retry at once
// when they change and too little to test a guess against.
static char *fault_subject(const Exchange *exchange, gboolean uploading) {
  return g_strdup_printf("%s %s %.3s", uploading ? "upload" : "download",
                         exchange->remote->display_name, exchange->remote->identity);
}

static char *fault_path(const Exchange *exchange, gboolean uploading) {
  g_autofree char *subject = fault_subject(exchange, uploading);
  return store_log_path(exchange->cache->store, subject);
}

GError *exchange_last_fault(const Exchange *exchange, gboolean uploading) {
  g_autofree char *path = fault_path(exchange, uploading);
  g_autofree char *text = disk_read(path, 1 << 16, NULL);
  if (!text) return NULL;
  const char *last = strrchr(text, '\n');
  GError *fault = NULL;
  fault_set(&fault, FAULT_CACHE, last ? last + 1 : NULL, "%.*s",
            (int)(last ? (size_t)(last - text) : strlen(text)), text);
  return fault;
}

static gboolean check_backoff(const Exchange *exchange, gboolean uploading, GError **error) {
  g_autofree char *path = fault_path(exchange, uploading);
  struct stat info;
  if (exchange->ignore_backoff || stat(path, &info) < 0) return TRUE;
  gint64 age = disk_now() - info.st_mtime;
  g_autoptr(GError) last = exchange_last_fault(exchange, uploading);
  if (!last || ABS(age) >= EXCHANGE_BACKOFF_SECONDS) return TRUE;
  return fault_set(error, FAULT_CACHE, fault_fix(last), "%s; it is left alone for a minute",
                   last->message);
}

static void forget_fault(const Exchange *exchange, gboolean uploading) {
  g_autofree char *path = fault_path(exchange, uploading);
  (void)unlink(path);
}

static gboolean start_again(Transfer *transfer) {
  if (!transfer->upload_digest && ftruncate(transfer->fd, 0) < 0) return FALSE;
  return lseek(transfer->fd, 0, SEEK_SET) == 0;
}

// Repeats a transfer while its failure is transient, and says in `story` what became of that. The
// pauses are random, or all the ranks of a job would come back at the same moment.
static TransferResult persist(const Exchange *exchange, Transfer *transfer, GString *story) {
  const TransferFailure *failure = &transfer->failure;
  gint64 patience_ms = PATIENCE_TIMEOUTS * exchange->remote->timeout_ms;
  for (int attempt = 1;; attempt++) {
    TransferResult result = exchange->perform(exchange->remote, transfer, exchange->data);
    if (result != TRANSFER_FAILED) return result;
    if (attempt > 1) g_string_printf(story, " (after %d attempts)", attempt);
    if (!failure->transient || attempt == EXCHANGE_ATTEMPTS) return result;
    gint32 longest = FIRST_PAUSE_MS << (attempt - 1);
    gint64 pause = g_random_int_range(longest / 2, longest);
    transfer->delay_ms = MAX(pause, failure->retry_after_ms);
    patience_ms -= transfer->delay_ms;
    if (patience_ms < 0 && failure->retry_after_ms)
      g_string_append_printf(story, ", and asks for a pause of %ld s",
                             failure->retry_after_ms / 1000);
    if (patience_ms < 0 || !start_again(transfer)) return result;
    transfer->failure = (TransferFailure){0};
  }
}

// Sets `error` only for TRANSFER_FAILED and TRANSFER_CANCELLED.
static TransferResult perform(const Exchange *exchange, Transfer *transfer, gboolean uploading,
                              GError **error) {
  const Remote *remote = exchange->remote;
  gboolean size_known = transfer->upload_digest || g_str_equal(transfer->area, "cas");
  transfer->timeout_ms =
      remote->timeout_ms + (size_known ? transfer->size * 1000 / SLOWEST_BYTES_PER_SECOND : 0);
  g_autoptr(GString) story = g_string_new(NULL);
  TransferResult result;
  if (remote->kind == REMOTE_FOLDER)
    result = remote_copy(remote, transfer);
  else
    result = persist(exchange, transfer, story);
  if (result == TRANSFER_CANCELLED) fault_set(error, FAULT_CANCELLED, NULL, "cancelled");
  if (result != TRANSFER_FAILED) return result;
  g_autofree char *why =
      g_strdup_printf("cannot %s the remote cache %s: %s%s", uploading ? "upload to" : "read",
                      remote->display_name, transfer->failure.reason, story->str);
  const char *fix = *transfer->failure.fix ? transfer->failure.fix : GENERAL_FIX;
  g_autofree char *subject = fault_subject(exchange, uploading);
  g_autofree char *log = g_strconcat(why, "\n", fix, NULL);
  g_free(store_log(exchange->cache->store, subject, log));
  fault_set(error, FAULT_CACHE, fix, "%s", why);
  return result;
}

// Sets `text` to NULL on a miss, and to "" for a manifest that is too large to be one.
static gboolean get_manifest(const Exchange *exchange, const char *key, gboolean uploading,
                             char **text, GError **error) {
  g_auto(Descriptor) fd = memfd_create("manifest", MFD_CLOEXEC);
  if (fd < 0) return files_cache_fault(error, "a manifest to memory");
  Transfer transfer = {.area = "ac", .name = key, .fd = fd, .size = MANIFEST_MAX_BYTES};
  TransferResult result = perform(exchange, &transfer, uploading, error);
  off_t size = lseek(fd, 0, SEEK_CUR);
  if (result == TRANSFER_DONE && size >= 0 && lseek(fd, 0, SEEK_SET) == 0)
    *text = disk_read_exactly(fd, size);
  if (result == TRANSFER_TOO_LARGE) *text = g_strdup("");
  return result != TRANSFER_FAILED && result != TRANSFER_CANCELLED;
}

json_t *exchange_look_up(const Exchange *exchange, const char *key, const Keyring *trusted,
                         guint *refused, GError **error) {
  g_autofree char *text = NULL;
  *refused = 0;
  if (!check_backoff(exchange, FALSE, error)) return NULL;
  if (!get_manifest(exchange, key, FALSE, &text, error)) return NULL;
  forget_fault(exchange, FALSE);
  return text ? manifest_read(text, key, trusted, refused) : json_array();
}

gboolean exchange_fetch(const Exchange *exchange, const char *name, gint64 size, GError **error) {
  const LocalCache *cache = exchange->cache;
  g_autofree char *read_only = cache->read_only ? store_blob(cache->read_only, name) : NULL;
  if (read_only) return TRUE;
  if (store_reuse_blob(cache->store, name)) return TRUE;
  if (!check_backoff(exchange, FALSE, error)) return FALSE;
  g_autofree char *temporary = store_scratch(cache->store, error);
  if (!temporary) return FALSE;
  g_auto(Descriptor) fd = disk_create(temporary, 0755);
  if (fd < 0) return files_cache_fault(error, temporary);

  g_autofree char *digest = g_strndup(name, DIGEST_LENGTH);
  Transfer transfer = {.area = "cas", .name = digest, .fd = fd, .size = size};
  TransferResult result = perform(exchange, &transfer, FALSE, error);
  if (result == TRANSFER_FAILED || result == TRANSFER_CANCELLED) return FALSE;
  if (result == TRANSFER_MISS)
    return fault_set(error, FAULT_CACHE, NULL, "the remote cache %s no longer has the file %.12s",
                     exchange->remote->display_name, digest);
  g_autofree char *received = result == TRANSFER_DONE ? digest_descriptor(fd) : NULL;
  if (g_strcmp0(received, digest) != 0)
    return fault_set(error, FAULT_CACHE, NULL,
                     "the file %.12s from the remote cache %s does not match its signed digest",
                     digest, exchange->remote->display_name);
  return store_add_named(cache->store, temporary, name, error);
}

// A blob is sent even if the server may have it, which repairs an altered one and renews its date.
static gboolean put_blob(const Exchange *exchange, const char *name, json_t *sizes,
                         GError **error) {
  g_autofree char *path = local_cache_blob(exchange->cache, name);
  struct stat info;
  g_auto(Descriptor) fd = path ? files_open(path, &info) : -1;
  if (fd < 0) return fault_set(error, FAULT_CACHE, NULL, "%s has left the cache", name);
  g_autofree char *digest = g_strndup(name, DIGEST_LENGTH);
  Transfer transfer = {
      .area = "cas", .name = digest, .fd = fd, .size = info.st_size, .upload_digest = digest};
  json_object_set_new(sizes, name, json_integer(info.st_size));
  if (map_has(exchange->sent, digest)) return TRUE;
  if (perform(exchange, &transfer, TRUE, error) != TRANSFER_DONE) return FALSE;
  if (exchange->sent) map_put(exchange->sent, digest, NULL);
  return TRUE;
}

static gboolean put_manifest(const Exchange *exchange, const char *key, const json_t *entry,
                             const Keyring *signer, GError **error) {
  // Keeps this process from losing an entry of its own.
  g_autofree char *url = remote_url(exchange->remote, &(Transfer){.area = "ac", .name = key});
  g_autoptr(Claim) claim = claim_take(url);
  g_autofree char *present = NULL;
  if (!get_manifest(exchange, key, TRUE, &present, error)) return FALSE;
  if (present && manifest_is_foreign(present))
    return fault_set(error, FAULT_CACHE, "Use the same opkiln on every builder.",
                     "another version of opkiln wrote the manifest %.12s in %s", key,
                     exchange->remote->display_name);
  g_autofree char *text = manifest_add(present ? present : "", key, entry, signer);
  if (!text) return fault_set(error, FAULT_LIMIT, NULL, "a library is too large for a manifest");
  if (g_strcmp0(text, present) == 0) return TRUE;

  size_t size = strlen(text);
  g_auto(Descriptor) fd = memfd_create("manifest", MFD_CLOEXEC);
  if (fd < 0 || !disk_write(fd, text, size) || lseek(fd, 0, SEEK_SET) < 0)
    return files_cache_fault(error, "a manifest to memory");
  g_autofree char *digest = digest_bytes(text, size);
  Transfer transfer = {
      .area = "ac", .name = key, .fd = fd, .size = (gint64)size, .upload_digest = digest};
  return perform(exchange, &transfer, TRUE, error) == TRANSFER_DONE;
}

static gboolean put_history(const Exchange *exchange, const char *key, const json_t *variant,
                            const Keyring *signer, GError **error) {
  g_autoptr(json_t) record = local_cache_history(exchange->cache, key, variant);
  if (!record) return TRUE;
  json_t *build = json_array_get(json_object_get(record, "variants"), 0);
  g_autoptr(json_t) entry = json_pack("{sOs{}}", "variant", build, "sizes");
  return put_manifest(exchange, wire_text(record, "key"), entry, signer, error);
}

gboolean exchange_upload(const Exchange *exchange, const char *key, const json_t *variant,
                         const Keyring *signer, GError **error) {
  if (!check_backoff(exchange, FALSE, error) || !check_backoff(exchange, TRUE, error)) return FALSE;
  g_autoptr(json_t) entry = json_pack("{sOs{}}", "variant", variant, "sizes");
  g_autoptr(Strings) names = strings_new();
  record_variant_blobs(variant, names);
  EACH (const char, name, names)
    if (!put_blob(exchange, name, json_object_get(entry, "sizes"), error)) return FALSE;
  if (!put_manifest(exchange, key, entry, signer, error)) return FALSE;
  if (!put_history(exchange, key, variant, signer, error)) return FALSE;
  forget_fault(exchange, TRUE);
  forget_fault(exchange, FALSE);
  return TRUE;
}
