#include "daemon/storage.h"

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/inputs.h"
#include "cache/record.h"
#include "cache/upkeep.h"
#include "daemon/storage_private.h"

Storage *storage_open(Services *services, char **env, const char *cwd, GError **error) {
  g_autoptr(Settings) settings = settings_load(env, cwd, error);
  Site site = {0};
  if (!settings || !site_open(&site, settings, error)) return NULL;
  Storage *storage = g_new(Storage, 1);
  *storage = (Storage){.services = services, .settings = g_steal_pointer(&settings), .site = site};
  g_mutex_init(&storage->lock);
  return storage;
}

void storage_close(Storage *storage) {
  if (!storage) return;
  upkeep_settle(storage->site.store, storage->settings->max_size);
  g_clear_pointer(&storage->remote, remote_unref);
  json_decref(storage->signed_sizes);
  g_clear_pointer(&storage->told, g_ptr_array_unref);
  g_mutex_clear(&storage->lock);
  site_clear(&storage->site);
  settings_free(storage->settings);
  g_free(storage);
}

void storage_tell(Storage *storage, const char *note) {
  g_mutex_lock(&storage->lock);
  if (!storage->told) storage->told = strings_new();
  gboolean fresh = !strings_has(storage->told, note);
  if (fresh) strings_add(storage->told, note);
  g_mutex_unlock(&storage->lock);
  if (fresh) services_note(storage->services, "%s", note);
}

char *storage_digest(const void *bytes, size_t size) { return digest_bytes(bytes, size); }

char *storage_file_digest(G_GNUC_UNUSED Storage *storage, const char *path) {
  return digest_file(path);
}

char *storage_file_stamp(const char *path) { return digest_stamp(path); }

char *storage_key(const char *key) {
  return digest_valid(key) ? g_strdup(key) : digest_bytes(key, strlen(key));
}

json_t *storage_variants(Storage *storage, const char *key) {
  g_autofree char *filed = storage_key(key);
  g_autoptr(json_t) record = site_record(&storage->site, filed);
  return record ? json_incref(json_object_get(record, "variants")) : json_array();
}

gboolean storage_publish(Storage *storage, const char *key, const char *kind, const char *label,
                         const json_t *variant, GError **error) {
  if (storage->site.note && g_str_equal(kind, "library")) storage_tell(storage, storage->site.note);
  g_autofree char *filed = storage_key(key);
  g_autoptr(json_t) record = record_new(filed, kind, label);
  record_add(record, variant);
  return store_publish(storage->site.store, record, error);
}

char *storage_add_file(Storage *storage, const char *path, const char *suffix, GError **error) {
  return store_add_file(storage->site.store, path, suffix, error);
}

char *storage_add_bytes(Storage *storage, const void *bytes, size_t size, const char *suffix,
                        GError **error) {
  return store_add_bytes(storage->site.store, bytes, size, suffix, error);
}

char *storage_blob(Storage *storage, const char *name) { return site_blob(&storage->site, name); }

gboolean storage_inputs_hold(Storage *storage, const char *blob, const json_t *roots,
                             Strings *changed) {
  return inputs_hold(&storage->site, blob, roots, changed);
}

char *storage_scratch(Storage *storage, GError **error) {
  g_autofree char *path = store_scratch(storage->site.store, error);
  if (path && mkdir(path, 0755) == 0) return g_steal_pointer(&path);
  if (path) disk_fault(error, path);
  return NULL;
}

char *storage_folder(Storage *storage, const json_t *files, GError **error) {
  return store_folder(storage->site.store, files, error);
}

char *storage_log(Storage *storage, const char *text) {
  return store_log(storage->site.store, text, text);
}
