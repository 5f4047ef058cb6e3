// The cache's settings: a request's environment first, then the user's configuration file.
//
// Any setting may hold a credential, by mistake if not by design. So a message names the setting
// (settings_origin), and shows a value only once that has proved to be a file or an address.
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
  char *s3_ca_file;       // likewise for S3, where there is no `ca_file`
  char *common_ca_file;   // likewise, where there is neither
  char *ca_folder;        // a folder of such certificates
  char *endpoint;         // the URL of an S3 service other than AWS
  char *region;           // of the S3 bucket
  char *key_id;           // for S3
  char *secret;           // goes with `key_id`
  char *session;          // the token of a temporary `key_id`
  char *https_proxy;      // for a remote whose URL has that scheme
  char *http_proxy;       // likewise
  char *no_proxy;         // hosts that bypass the proxy
  gint64 timeout_ms;      // see Remote
  struct Given *given;    // each setting as it was written; settings.c's own
} Settings;

Settings *settings_load(char **env, const char *cwd, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

// In these, `field` is the address of a member of `settings`.

// Where it was set, such as "OPKILN_REMOTE" or "url in /home/me/.config/opkiln/config.ini".
const char *settings_origin(const Settings *settings, const void *field);
// Whether what was written there looks like a credential, or is the value of a setting for one.
gboolean settings_look_secret(const Settings *settings, const void *field);
// Refuses a folder that does not exist and whose name looks secret. Made, it would be in every
// path.
gboolean settings_check_folder(const Settings *settings, char *const *field, GError **error);

// Every text that was given, and the users and passwords inside URLs: what a server must not echo.
Strings *settings_values(const Settings *settings);

// The user's XDG folder: `variable`, or else `fallback` under the home folder; or NULL.
char *settings_user_folder(const Settings *settings, const char *variable, const char *fallback);
// Bytes, from a text such as "500M" or "1.5GiB"; -1 where it is no size.
gint64 settings_parse_size(const char *text);
