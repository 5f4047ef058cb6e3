#include "daemon/storage_remote.h"

#include "cache/exchange.h"
#include "cache/record.h"
#include "daemon/transfers.h"
#include "daemon/uploads.h"

#define MAX_WAITING_UPLOADS 1000

// During a build, a remote's fault becomes a note and the build goes on.
static void warn(Storage *storage, const GError *error) {
  if (error->code == FAULT_CANCELLED) return;
  const char *fix = fault_fix(error);
  g_autofree char *note = g_strconcat("warning: ", error->message, fix ? ". " : "", fix, NULL);
  storage_note_once(storage, note);
}

// For a fault that may be why a library was not found. Backing off repeats the first one's text.
static void warn_of_miss(Storage *storage, const GError *error) {
  g_mutex_lock(&storage->lock);
  const GError *first = storage->remote_fault;
  if (!first) storage->remote_fault = g_error_copy(error);
  g_mutex_unlock(&storage->lock);
  if (!first || !g_str_has_prefix(error->message, first->message)) warn(storage, error);
}

GError *storage_remote_fault(Storage *storage) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&storage->lock);
  return storage->remote_fault ? g_error_copy(storage->remote_fault) : NULL;
}

static gboolean open_exchange(Storage *storage, Exchange *exchange, GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&storage->lock);
  if (!storage->remote) storage->remote = remote_new(storage->settings, error);
  *exchange = (Exchange){.cache = &storage->cache,
                         .remote = storage->remote,
                         .perform = transfers_perform,
                         .data = storage->request};
  return storage->remote != NULL;
}

static json_t *look_up(Storage *storage, const char *key, GError **error) {
  Exchange exchange;
  if (!open_exchange(storage, &exchange, error)) return NULL;
  if (!storage->settings->trusted_keys->len) {
    fault_set(error, FAULT_CONFIG, "Set OPKILN_TRUSTED_KEYS to the builders' public keys.",
              "nothing is taken from the remote cache %s, because no key is trusted",
              exchange.remote->display_name);
    return NULL;
  }
  g_autoptr(Keyring) trusted = keyring_load_public(storage->settings, error);
  if (!trusted) return NULL;
  guint refused = 0;
  json_t *entries = exchange_look_up(&exchange, key, trusted, &refused, error);
  if (refused)
    fault_set(error, FAULT_CACHE, NULL,
              "refused an entry in the remote cache %s: it has no valid signature by a trusted key",
              exchange.remote->display_name);
  return entries;
}

json_t *storage_remote_variants(Storage *storage, const char *key) {
  const Settings *settings = storage->settings;
  json_t *variants = json_array();
  gboolean only_uploads = settings->signing_key && !settings->trusted_keys->len;
  if (!settings->remote || only_uploads) return variants;
  g_autofree char *record_key = storage_key(key);
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) entries = look_up(storage, record_key, &error);
  if (error) warn_of_miss(storage, error);

  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&storage->lock);
  if (!storage->signed_sizes) storage->signed_sizes = json_object();
  size_t i;
  json_t *entry;
  json_array_foreach (entries, i, entry) {
    json_array_append(variants, json_object_get(entry, "variant"));
    json_object_update(storage->signed_sizes, json_object_get(entry, "sizes"));
  }
  return variants;
}

static gint64 signed_size(Storage *storage, const char *name) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&storage->lock);
  json_t *size = json_object_get(storage->signed_sizes, name);
  return json_is_integer(size) ? json_integer_value(size) : -1;
}

gboolean storage_remote_fetch(Storage *storage, const json_t *variant) {
  Exchange exchange;
  if (!storage->settings->remote || !open_exchange(storage, &exchange, NULL)) return FALSE;
  g_autoptr(Strings) names = strings_new();
  record_variant_blobs(variant, names);
  EACH (const char, name, names) {
    g_autoptr(GError) error = NULL;
    gint64 size = signed_size(storage, name);
    if (size < 0) return FALSE;
    if (exchange_fetch(&exchange, name, size, &error)) continue;
    if (error) warn_of_miss(storage, error);
    return FALSE;
  }
  return TRUE;
}

void storage_remote_upload(Storage *storage, const char *key, const json_t *variant) {
  if (!storage->settings->remote || !storage->settings->signing_key) return;
  g_autoptr(GError) error = NULL;
  Exchange exchange;
  g_autoptr(Keyring) signer = NULL;
  if (open_exchange(storage, &exchange, &error))
    signer = keyring_load_private(storage->settings, &error);
  if (signer && uploads_count() >= MAX_WAITING_UPLOADS)
    fault_set(&error, FAULT_CONFIG, "Run `opkiln cache push` later.",
              "too many uploads are waiting");
  if (error) {
    warn(storage, error);
    return;
  }
  g_autoptr(GError) fault = exchange_last_fault(&exchange, TRUE);
  if (fault) {
    fault_set(&error, FAULT_CONFIG, "`opkiln cache push` tries again.", "last time: %s",
              fault->message);
    warn(storage, error);
  }
  g_autofree char *record_key = storage_key(key);
  uploads_queue(&storage->cache, storage->remote, signer, record_key, variant);
}

Strings *storage_remote_push(Storage *storage, const Strings *keys, GError **error) {
  const Settings *settings = storage->settings;
  if (!settings->remote || !settings->signing_key) {
    fault_set(error, FAULT_CONFIG, "Set both OPKILN_REMOTE and OPKILN_SIGNING_KEY.",
              "there is no %s", settings->remote ? "key to sign uploads with" : "remote cache");
    return NULL;
  }
  Exchange exchange;
  g_autoptr(Keyring) signer = keyring_load_private(settings, error);
  if (!signer || !open_exchange(storage, &exchange, error)) return NULL;
  g_autoptr(TextMap) sent = map_new();
  exchange.sent = sent;
  exchange.ignore_backoff = TRUE;
  g_autoptr(Strings) labels = strings_new();
  EACH (const char, key, keys) {
    g_autoptr(json_t) record = local_cache_complete_record(&storage->cache, key);
    json_t *variants = json_object_get(record, "variants");
    for (size_t i = json_array_size(variants); i-- > 0;)
      if (!exchange_upload(&exchange, key, json_array_get(variants, i), signer, error)) return NULL;
    if (record) strings_add(labels, wire_text(record, "label"));
  }
  return g_steal_pointer(&labels);
}

void storage_remote_describe(Storage *storage, json_t *stats) {
  const char *name = NULL;
  g_autoptr(GError) fault = NULL;
  Exchange exchange;
  if (storage->settings->remote) name = "not usable";
  if (name && open_exchange(storage, &exchange, &fault)) {
    name = exchange.remote->display_name;
    fault = exchange_last_fault(&exchange, FALSE);
    if (!fault) fault = exchange_last_fault(&exchange, TRUE);
  }
  wire_put(stats, "remote", name);
  wire_put(stats, "remote_fault", fault ? fault->message : NULL);
}
