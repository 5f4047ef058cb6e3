// The cache's settings: a request's environment first, then the user's configuration file.
#pragma once

#include "base/fault.h"

// A string is NULL where it is unset. Paths are absolute.
typedef struct {
  char **env;    // borrowed
  char *folder;  // only where the user chose one
  gint64 max_size;
  char *remote;  // a URL or a folder
  char *signing_key;
  Strings *trusted_keys;
  char *token;
  char *user;
  char *password;
  char *ca_file;
  char *endpoint;  // for S3
  gint64 timeout_ms;
} Settings;

Settings *settings_load(char **env, const char *cwd, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

// The first of these variables (parted by spaces) that is set and not empty, or NULL.
const char *settings_variable(const Settings *settings, const char *names);
// The user's XDG folder: `variable`, or else `fallback` under the home folder; or NULL.
char *settings_user_folder(const Settings *settings, const char *variable, const char *fallback);
// Bytes, from a text such as "500M" or "1.5GiB"; -1 where it is no size.
gint64 settings_parse_size(const char *text);
