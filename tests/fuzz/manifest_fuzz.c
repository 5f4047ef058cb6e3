// The readers of manifests and records. The input is also signed and checksummed, so that it
// reaches the parsing behind those checks.
#include <openssl/evp.h>

#include "cache/digest.h"
#include "cache/manifest.h"
#include "cache/record.h"

#define KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void check_names(const json_t *variant) {
  g_autoptr(Strings) names = strings_new();
  record_variant_blobs(variant, names);
  EACH (const char, name, names) g_assert(digest_starts(name) && !strchr(name, '/'));
}

static void fuzz_manifest(const char *text, const Keyring *keys) {
  guint refused;
  json_decref(manifest_read(text, KEY, keys, &refused));
  (void)manifest_is_foreign(text);

  g_autofree char *message = g_strconcat("opkiln-manifest 1\n" KEY "\n", text, NULL);
  g_autofree char *signature = keyring_sign(keys, message);
  g_autofree char *manifest = g_strconcat("opkiln-manifest 1\n", signature, " ", text, NULL);
  g_autoptr(json_t) entries = manifest_read(manifest, KEY, keys, &refused);
  json_t *entry = json_array_get(entries, 0);
  if (!entry) return;
  check_names(json_object_get(entry, "variant"));
  g_autofree char *merged = manifest_add(manifest, KEY, entry, keys);
  g_autoptr(json_t) again = manifest_read(merged, KEY, keys, &refused);
  g_assert(json_equal(entries, again) && !refused);
}

static void fuzz_record(const char *text) {
  g_autofree char *checksum = digest_bytes(text, strlen(text));
  g_autofree char *stored = g_strconcat("opkiln-record 1 ", checksum, "\n", text, NULL);
  g_autoptr(json_t) record = record_decode(stored, strlen(stored));
  size_t i;
  json_t *variant;
  json_array_foreach (json_object_get(record, "variants"), i, variant) check_names(variant);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static Keyring *keys;
  if (!keys) {
    const unsigned char seed[32] = {1};
    keys = g_ptr_array_new();
    g_ptr_array_add(keys, EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, sizeof seed));
  }
  json_decref(record_decode((const char *)bytes, size));
  g_autofree char *text = size ? g_strndup((const char *)bytes, size) : g_strdup("");
  fuzz_manifest(text, keys);
  fuzz_record(text);
  return 0;
}
