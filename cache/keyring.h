// Ed25519 keys from PEM files, and signatures in hex.
#pragma once

#include "cache/settings.h"

#define SIGNATURE_LENGTH 128

typedef GPtrArray Keyring;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyring, g_ptr_array_unref)

// The one private key in the file `signing_key`.
Keyring *keyring_load_private(const Settings *settings, GError **error);
// Every public key in the files `trusted_keys`.
Keyring *keyring_load_public(const Settings *settings, GError **error);
// Signs with a private key.
char *keyring_sign(const Keyring *keys, const char *message);
// Whether one of the keys made the signature at the start of `signature`.
gboolean keyring_verify(const Keyring *keys, const char *message, const char *signature);
