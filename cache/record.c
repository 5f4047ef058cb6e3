#include "cache/record.h"

#include "cache/digest.h"

#define MAGIC "opkiln-record 1 "
#define MAX_SUFFIX 100
// Eviction takes whole records, so one that is in use must not hoard stale precompiled headers.
#define MAX_HEADER_VARIANTS 2
// Every hit reads the same few probes. Copying a parsed record takes a third of the time to parse.
#define MAX_KEPT_RECORDS 32
#define MAX_KEPT_BYTES (16 << 10)

static GMutex kept_lock;
static json_t *kept;  // {checksum: record}, the oldest first

json_t *record_new(const char *key, const char *kind, const char *label) {
  json_t *record = wire_object("key", key, "kind", kind, "label", label ? label : "", NULL);
  json_object_set_new(record, "variants", json_array());
  return record;
}

void record_add(json_t *record, const json_t *variant) {
  json_t *variants = json_object_get(record, "variants");
  json_t *copy = json_deep_copy(variant);
  for (size_t i = json_array_size(variants); i-- > 0;) {
    if (json_equal(json_object_get(json_array_get(variants, i), "id"), json_object_get(copy, "id")))
      json_array_remove(variants, i);
  }
  json_array_insert_new(variants, 0, copy);
  gboolean heavy = g_strcmp0(wire_text(record, "kind"), "header") == 0;
  size_t most = heavy ? MAX_HEADER_VARIANTS : RECORD_MAX_VARIANTS;
  while (json_array_size(variants) > most) json_array_remove(variants, most);
}

gboolean record_blob_name_valid(const char *name) {
  if (!digest_starts(name)) return FALSE;
  const char *suffix = name + DIGEST_LENGTH;
  size_t length = strspn(suffix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+");
  return !suffix[length] && length <= MAX_SUFFIX;
}

gboolean record_variant_valid(const json_t *variant) {
  json_t *blobs = json_object_get(variant, "blobs");
  if (!json_object_get(variant, "id") || (blobs && !json_is_object(blobs))) return FALSE;
  const char *role;
  json_t *name;
  json_object_foreach (blobs, role, name) {
    if (!json_is_null(name) && !record_blob_name_valid(json_string_value(name))) return FALSE;
  }
  return TRUE;
}

gboolean record_valid(const json_t *record) {
  json_t *variants = json_object_get(record, "variants");
  if (!digest_valid(wire_text(record, "key")) || !wire_text(record, "kind") ||
      !wire_text(record, "label") || !json_is_array(variants) ||
      json_array_size(variants) > RECORD_MAX_VARIANTS)
    return FALSE;
  for (size_t i = 0; i < json_array_size(variants); i++)
    if (!record_variant_valid(json_array_get(variants, i))) return FALSE;
  return TRUE;
}

void record_variant_blobs(const json_t *variant, Strings *names) {
  const char *role;
  json_t *name;
  json_object_foreach (json_object_get(variant, "blobs"), role, name) {
    if (json_is_string(name)) strings_add_once(names, json_string_value(name));
  }
}

Strings *record_blobs(const json_t *record) {
  Strings *names = strings_new();
  size_t i;
  json_t *variant;
  json_array_foreach (json_object_get(record, "variants"), i, variant) {
    record_variant_blobs(variant, names);
  }
  return names;
}

char *record_encode(const json_t *record) {
  g_autofree char *body = wire_dump(record);
  g_autofree char *checksum = digest_bytes(body, strlen(body));
  return g_strconcat(MAGIC, checksum, "\n", body, NULL);
}

static json_t *recall(const char *checksum) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&kept_lock);
  return json_deep_copy(json_object_get(kept, checksum));
}

static void keep(const char *checksum, const json_t *record) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&kept_lock);
  if (!kept) kept = json_object();
  if (json_object_size(kept) >= MAX_KEPT_RECORDS)
    json_object_del(kept, json_object_iter_key(json_object_iter(kept)));
  json_object_set_new(kept, checksum, json_deep_copy(record));
}

json_t *record_decode(const char *text, size_t size) {
  size_t head = strlen(MAGIC) + DIGEST_LENGTH + 1;
  if (size < head || memcmp(text, MAGIC, strlen(MAGIC)) != 0 || text[head - 1] != '\n') return NULL;
  g_autofree char *checksum = digest_bytes(text + head, size - head);
  if (memcmp(checksum, text + strlen(MAGIC), DIGEST_LENGTH) != 0) return NULL;
  g_autoptr(json_t) record = recall(checksum);
  if (record) return g_steal_pointer(&record);
  record = wire_load(text + head, size - head);
  if (!record_valid(record)) return NULL;
  if (size <= MAX_KEPT_BYTES) keep(checksum, record);
  return g_steal_pointer(&record);
}
