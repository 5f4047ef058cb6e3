// Ed25519 keys from PEM files, and signatures in hex.
#pragma once

#include "base/fault.h"

#define SIGNATURE_LENGTH 128

typedef GPtrArray Keys;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keys, g_ptr_array_unref)

// The one private key in a file.
Keys *keys_load_private(const char *path, GError **error);
// Every public key in these files.
Keys *keys_load_public(const Strings *paths, GError **error);
// Signs with a private key.
char *keys_sign(const Keys *keys, const char *message);
// Whether one of the keys made the signature at the start of `signature`.
gboolean keys_verify(const Keys *keys, const char *message, const char *signature);
