#include "cache/keyring.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "cache/disk.h"

#define MAX_PEM_BYTES (1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static Keyring *keyring_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)EVP_PKEY_free);
}

static gboolean load_file(Keyring *keys, const char *path, gboolean private, GError **error) {
  const char *fix = private ? "Make one with `openssl genpkey -algorithm ed25519 -out key.pem`."
                            : "Make one with `openssl pkey -in key.pem -pubout -out key.pub`.";
  size_t size;
  g_autofree char *text = disk_read(path, MAX_PEM_BYTES, &size);
  if (!text)
    return fault_set(error, FAULT_CONFIG, fix, "cannot read the key %s: %s", path,
                     g_strerror(errno));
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

Keyring *keyring_load_private(const char *path, GError **error) {
  g_autoptr(Keyring) keys = keyring_new();
  if (!load_file(keys, path, TRUE, error)) return NULL;
  return g_steal_pointer(&keys);
}

Keyring *keyring_load_public(const Strings *paths, GError **error) {
  g_autoptr(Keyring) keys = keyring_new();
  EACH (const char, path, paths)
    if (!load_file(keys, path, FALSE, error)) return NULL;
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
