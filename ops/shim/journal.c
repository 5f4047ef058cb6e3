#include "ops/shim/journal.h"

#include "base/files.h"
#include "ops/key.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/listing.h"

typedef struct {
  char *id;
  DeferredObject *description;
  char *fingerprint;
  gboolean unfit;
} Entry;
SCHEMA_DECLARE(Entry, entry)
SCHEMA_DEFINE(Entry, FIELD_TEXT(Entry, id), FIELD_OPTIONAL(Entry, description, DeferredObject),
              FIELD_TEXT(Entry, fingerprint), FIELD_FLAG(Entry, unfit));

static char *key_of_object(const char *bytes, size_t size) {
  g_autofree char *digest = storage_digest(bytes, size);
  g_autoptr(TextMap) terms = terms_new("real object", digest, "host", g_get_host_name(), NULL);
  return key_of_terms(terms);
}

char *journal_fingerprint(const Skim *skim) {
  g_autoptr(GString) text = g_string_new(NULL);
  listing_tokens(text, skim, NULL);
  return storage_digest(text->str, text->len);
}

void journal_remember(const Caller *caller, const char *object, const DeferredObject *description,
                      const char *fingerprint, gboolean unfit) {
  size_t size = 0;
  g_autofree char *bytes = files_read(object, &size, NULL);
  if (!bytes) return;
  g_autofree char *key = key_of_object(bytes, size);
  Entry entry = {.id = "latest",
                 .description = (DeferredObject *)description,
                 .fingerprint = (char *)fingerprint,
                 .unfit = unfit};
  g_autoptr(json_t) json = schema_write(&kEntry, &entry);
  json_object_set_new(json, "blobs", json_object());
  storage_publish(caller->storage, key, "probe", path_name(object), json, NULL);
}

DeferredObject *journal_recall(const Caller *caller, const char *bytes, size_t size, gboolean any) {
  g_autofree char *key = key_of_object(bytes, size);
  g_autoptr(json_t) variants = storage_variants(caller->storage, key);
  g_autoptr(Entry) entry = schema_read(&kEntry, json_array_get(variants, 0));
  DeferredObject *description = entry->description;
  if (!description || !description->spec || !(any || entry->unfit)) return NULL;
  const SourceSpec *source = strings_item(description->spec->sources, 0);
  if (!source || !source->path || !description->cwd) return NULL;
  g_autoptr(Snapshot) snapshot = snapshot_new(description->cwd);
  g_autoptr(Skim) skim = call_spec_scan(snapshot, source, NULL);
  g_autofree char *fingerprint = skim ? journal_fingerprint(skim) : NULL;
  if (!fingerprint || g_strcmp0(fingerprint, entry->fingerprint) != 0) return NULL;
  description->real = TRUE;
  return g_steal_pointer(&entry->description);
}
