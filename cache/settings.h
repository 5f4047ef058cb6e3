// The cache's settings: a request's environment first, then the user's configuration file.
#pragma once

#include "base/fault.h"

// A string is NULL where it is unset. Paths are absolute.
typedef struct {
  char **env;             // the request's environment; borrowed
  char *folder;           // of the cache, only where the user chose one
  gint64 max_size;        // the cache's cap, in bytes
  char *remote;           // a URL or a folder
  char *signing_key;      // the PEM file whose private key signs uploads
  Strings *trusted_keys;  // PEM files of the public keys that downloads are checked against
  char *token;            // for HTTP bearer authentication
  char *user;             // for HTTP basic authentication, where there is no token
  char *password;         // goes with `user`
  char *ca_file;          // certificates to trust in place of the system's
  char *endpoint;         // the URL of an S3 service other than AWS
  gint64 timeout_ms;      // see Remote
} Settings;

Settings *settings_load(char **env, const char *cwd, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

// The first of these variables (separated by spaces) that is set and not empty, or NULL.
const char *settings_variable(const Settings *settings, const char *names);
// The user's XDG folder: `variable`, or else `fallback` under the home folder; or NULL.
char *settings_user_folder(const Settings *settings, const char *variable, const char *fallback);
// Bytes, from a text such as "500M" or "1.5GiB"; -1 where it is no size.
gint64 settings_parse_size(const char *text);
