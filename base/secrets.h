// Keeping credentials out of messages.
#pragma once

#include "base/text.h"

// `text` with *** for each thing that has a credential's form: a private key, the user, password or
// query of a URL, or a token of a well-known service.
char *secrets_hide(const char *text);
// For what a server says: it also hides each of `values`, and any long word that looks random.
char *secrets_hide_in_reply(const char *text, const Strings *values);
// For a URL: it also hides the values of parameters, and any long part that looks random.
char *secrets_hide_in_address(const char *address);
// Whether a value that should be a name is more likely to be a credential.
gboolean secrets_resemble(const char *value);
