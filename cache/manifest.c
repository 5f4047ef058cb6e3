#include "cache/manifest.h"

#include "cache/record.h"

#define MAGIC_PREFIX "opkiln-manifest "
#define MAGIC MAGIC_PREFIX "1\n"

static Strings *entry_lines(const char *text) {
  Strings *lines = strings_new();
  if (!g_str_has_prefix(text, MAGIC)) return lines;
  for (text += strlen(MAGIC); *text && lines->len < MANIFEST_MAX_ENTRIES;) {
    size_t length = strcspn(text, "\n");
    g_ptr_array_add(lines, g_strndup(text, length));
    text += length + (text[length] != '\0');
  }
  return lines;
}

static gboolean is_signed_line(const char *line) {
  return strspn(line, "0123456789abcdef") == SIGNATURE_LENGTH && line[SIGNATURE_LENGTH] == ' ';
}

// The key is part of what is signed, so an entry copied under another key is worthless.
static char *signed_message(const char *key, const char *body) {
  return g_strconcat(MAGIC, key, "\n", body, NULL);
}

static gboolean entry_valid(const json_t *entry) {
  json_t *variant = json_object_get(entry, "variant");
  if (!record_variant_valid(variant)) return FALSE;
  g_autoptr(Strings) names = strings_new();
  record_variant_blobs(variant, names);
  EACH (const char, name, names) {
    json_t *size = json_object_get(json_object_get(entry, "sizes"), name);
    if (!json_is_integer(size) || json_integer_value(size) < 0 ||
        json_integer_value(size) > MANIFEST_MAX_BLOB_BYTES)
      return FALSE;
  }
  return TRUE;
}

// Nothing is parsed before its signature has been checked.
static json_t *read_entry(const char *line, const char *key, const Keyring *keys) {
  if (!is_signed_line(line)) return NULL;
  const char *body = line + SIGNATURE_LENGTH + 1;
  g_autofree char *message = signed_message(key, body);
  if (!keyring_verify(keys, message, line)) return NULL;
  g_autoptr(json_t) entry = wire_load(body, strlen(body));
  return entry_valid(entry) ? g_steal_pointer(&entry) : NULL;
}

json_t *manifest_read(const char *text, const char *key, const Keyring *trusted, guint *refused) {
  g_autoptr(Strings) lines = entry_lines(text);
  json_t *entries = json_array();
  *refused = lines->len == 0;
  EACH (const char, line, lines) {
    json_t *entry = read_entry(line, key, trusted);
    if (entry)
      json_array_append_new(entries, entry);
    else
      (*refused)++;
  }
  return entries;
}

gboolean manifest_is_foreign(const char *text) {
  if (!g_str_has_prefix(text, MAGIC_PREFIX) || g_str_has_prefix(text, MAGIC)) return FALSE;
  size_t digits = strspn(text + strlen(MAGIC_PREFIX), G_CSET_DIGITS);
  return digits && text[strlen(MAGIC_PREFIX) + digits] == '\n';
}

static json_t *entry_id(const json_t *entry) {
  return json_object_get(json_object_get(entry, "variant"), "id");
}

char *manifest_add(const char *text, const char *key, const json_t *entry, const Keyring *signer) {
  g_autofree char *body = wire_dump(entry);
  g_autofree char *message = signed_message(key, body);
  g_autofree char *signature = keyring_sign(signer, message);
  if (!signature || !entry_valid(entry)) return NULL;
  g_autoptr(GString) merged = g_string_new(MAGIC);
  g_string_append_printf(merged, "%s %s\n", signature, body);
  if (merged->len > MANIFEST_MAX_BYTES) return NULL;

  g_autoptr(Strings) lines = entry_lines(text);
  guint count = 1;
  EACH (const char, line, lines) {
    g_autoptr(json_t) own = read_entry(line, key, signer);
    if (!is_signed_line(line) || (own && json_equal(entry_id(own), entry_id(entry)))) continue;
    count++;
    if (count > MANIFEST_MAX_ENTRIES || merged->len + strlen(line) >= MANIFEST_MAX_BYTES) break;
    g_string_append_printf(merged, "%s\n", line);
  }
  return g_string_free(g_steal_pointer(&merged), FALSE);
}
