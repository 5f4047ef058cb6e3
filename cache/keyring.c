#include "cache/keyring.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <unistd.h>

#include "cache/disk.h"

#define MAX_PEM_BYTES (1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static Keyring *keyring_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)EVP_PKEY_free);
}

// `setting` is what named the file. Its path is shown only where there is such a file.
static gboolean load_file(Keyring *keys, const char *path, const char *setting, gboolean private,
                          GError **error) {
  const char *fix = private ? "Make one with `openssl genpkey -algorithm ed25519 -out key.pem`."
                            : "Make one with `openssl pkey -in key.pem -pubout -out key.pub`.";
  size_t size;
  g_autofree char *text = disk_read(path, MAX_PEM_BYTES, &size);
  const char *reason = text ? NULL : g_strerror(errno);
  if (!text && access(path, F_OK) < 0)
    return fault_set(error, FAULT_CONFIG,
                     "Set it to the path of a PEM file, not to the key itself.",
                     "cannot read the key file that %s names: %s", setting, reason);
  if (!text) return fault_set(error, FAULT_CONFIG, fix, "cannot read the key %s: %s", path, reason);
  g_autoptr(BIO) stream = BIO_new_mem_buf(text, (int)size);
  guint before = keys->len;
  gboolean right_type = TRUE;
  EVP_PKEY *(*read_key)(BIO *, EVP_PKEY **, pem_password_cb *, void *) =
      private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY;
  // The empty passphrase keeps libcrypto from asking a terminal for one.
  for (;;) {
    EVP_PKEY *key = read_key(stream, NULL, NULL, "");
    if (!key) break;
    right_type &= EVP_PKEY_id(key) == EVP_PKEY_ED25519;
    g_ptr_array_add(keys, key);
  }
  ERR_clear_error();
  OPENSSL_cleanse(text, size);
  if (keys->len > before && right_type) return TRUE;
  return fault_set(error, FAULT_CONFIG, fix, "%s is not an %s key in PEM form", path,
                   private ? "unencrypted Ed25519 private" : "Ed25519 public");
}

Keyring *keyring_load_private(const Settings *settings, GError **error) {
  g_autoptr(Keyring) keys = keyring_new();
  const char *setting = settings_origin(settings, &settings->signing_key);
  if (!load_file(keys, settings->signing_key, setting, TRUE, error)) return NULL;
  g_autofree char *trial = keyring_sign(keys, "");
  if (trial) return g_steal_pointer(&keys);
  fault_set(error, FAULT_CONFIG, "Upload from a machine that is not in FIPS mode.",
            "this machine's OpenSSL does not sign with Ed25519");
  return NULL;
}

Keyring *keyring_load_public(const Settings *settings, GError **error) {
  g_autoptr(Keyring) keys = keyring_new();
  const Strings *paths = settings->trusted_keys;
  const char *origin = settings_origin(settings, &settings->trusted_keys);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *setting =
        paths->len > 1 ? g_strdup_printf("entry %u of %s", i + 1, origin) : g_strdup(origin);
    if (!load_file(keys, paths->pdata[i], setting, FALSE, error)) return NULL;
  }
  return g_steal_pointer(&keys);
}

char *keyring_sign(const Keyring *keys, const char *message) {
  g_assert(keys->len > 0);  // keyring_load_private fails on a file with none
  g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
  unsigned char raw[SIGNATURE_LENGTH / 2];
  size_t size = sizeof raw;
  if (EVP_DigestSignInit(context, NULL, NULL, NULL, keys->pdata[0]) != 1 ||
      EVP_DigestSign(context, raw, &size, (const unsigned char *)message, strlen(message)) != 1)
    return NULL;
  GString *hex = g_string_new(NULL);
  for (size_t i = 0; i < sizeof raw; i++) g_string_append_printf(hex, "%02x", raw[i]);
  return g_string_free(hex, FALSE);
}

gboolean keyring_verify(const Keyring *keys, const char *message, const char *signature) {
  if (strspn(signature, "0123456789abcdef") != SIGNATURE_LENGTH) return FALSE;
  unsigned char raw[SIGNATURE_LENGTH / 2];
  for (size_t i = 0; i < sizeof raw; i++)
    raw[i] =
        g_ascii_xdigit_value(signature[2 * i]) * 16 + g_ascii_xdigit_value(signature[2 * i + 1]);
  EACH (EVP_PKEY, key, keys) {
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    const unsigned char *bytes = (const unsigned char *)message;
    if (EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestVerify(context, raw, sizeof raw, bytes, strlen(message)) == 1)
      return TRUE;
    ERR_clear_error();
  }
  return FALSE;
}
