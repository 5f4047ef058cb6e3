#include "cache/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/pattern.h"
#include "base/secrets.h"
#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/s3.h"

// A host, perhaps with a port. What follows a colon and is no port is a password whose @ is
// missing.
#define HOST "(?:[^\\s/:@?#\\[]+|\\[[^\\s/@]+\\])(?::\\d{0,5})?"

// Only for an address that was accepted: in any other, there is no telling which part is secret.
static char *display_name(const char *location) {
  const char *scheme_end = strstr(location, "://");
  if (!scheme_end) return g_strdup(location);
  const char *at = strrchr(location, '@');
  const char *host = at && at > scheme_end ? at + 1 : scheme_end + 3;
  g_autofree char *name = g_strdup_printf("%.*s://%.*s", (int)(scheme_end - location), location,
                                          (int)strcspn(host, "?#"), host);
  return secrets_hide_in_address(name);
}

static char *http_authorization(const Settings *settings) {
  if (settings->token) return g_strconcat("Bearer ", settings->token, NULL);
  if (!settings->user) return NULL;
  g_autofree char *pair = g_strconcat(settings->user, ":", settings->password, NULL);
  g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
  return g_strconcat("Basic ", encoded, NULL);
}

static gboolean is_web_address(const char *text) {
  return pattern_found("\\Ahttps?://(?:[^\\s?#]*@)?" HOST "(?:/[^\\s?#@]*)?\\z", text);
}

static gboolean refuse(const Settings *settings, const void *field, const char *what,
                       const char *fix, GError **error) {
  return fault_set(error, FAULT_CONFIG, fix, "%s is not %s that opkiln can use",
                   settings_origin(settings, field), what);
}

// Copies a setting that goes into requests, where a line break would start another header.
static gboolean take(char **copy, const Settings *settings, char *const *field, GError **error) {
  *copy = g_strdup(*field);
  if (!*field || !strpbrk(*field, "\r\n")) return TRUE;
  return fault_set(error, FAULT_CONFIG, "Remove it; a token read from a file often ends in one.",
                   "%s has a line break in it", settings_origin(settings, field));
}

static gboolean locate_s3(Remote *remote, const Settings *settings, GError **error) {
  remote->kind = REMOTE_S3;
  remote->region = g_strdup(settings->region ? settings->region : "us-east-1");
  if (!s3_region_valid(remote->region) || settings_look_secret(settings, &settings->region))
    return refuse(settings, &settings->region, "a region", "Name one such as eu-west-1.", error);
  if (settings->endpoint && !is_web_address(settings->endpoint))
    return refuse(settings, &settings->endpoint, "an address",
                  "Write it as http(s)://HOST, with no query.", error);
  remote->base = s3_base_url(settings->remote, settings->endpoint, remote->region);
  return take(&remote->key_id, settings, &settings->key_id, error) &&
         take(&remote->secret, settings, &settings->secret, error) &&
         take(&remote->session, settings, &settings->session, error);
}

static gboolean locate(Remote *remote, const Settings *settings, GError **error) {
  const char *location = settings->remote;
  if (*location == '/') {
    remote->kind = REMOTE_FOLDER;
    remote->base = g_strdup(location);
    // In this order, `cache stats` does not touch a mount that may hang.
    return !settings_look_secret(settings, &settings->remote) ||
           settings_check_folder(settings, &settings->remote, error);
  }
  if (g_str_has_prefix(location, "s3://")) {
    if (!locate_s3(remote, settings, error)) return FALSE;
  } else {
    remote->kind = REMOTE_HTTP;
    remote->base = g_strdup(location);
    g_autofree char *token = NULL;
    if (!take(&token, settings, &settings->token, error)) return FALSE;
    remote->authorization = http_authorization(settings);
  }
  if (!remote->base || !is_web_address(remote->base))
    return refuse(settings, &settings->remote, "an address",
                  "Name a folder, http(s)://HOST/PATH or s3://BUCKET/PATH, with no query. In a "
                  "password, write # as %23 and ? as %3F.",
                  error);
  for (char *last = strchr(remote->base, '\0') - 1; *last == '/'; last--) *last = '\0';
  return TRUE;
}

static gboolean choose_route(Remote *remote, const Settings *settings, GError **error) {
  const char *ca_file = settings->ca_file;
  if (!ca_file && remote->kind == REMOTE_S3) ca_file = settings->s3_ca_file;
  remote->ca_file = g_strdup(ca_file ? ca_file : settings->common_ca_file);
  remote->ca_folder = g_strdup(settings->ca_folder);
  remote->no_proxy = g_strdup(settings->no_proxy);
  gboolean secure = g_str_has_prefix(remote->base, "https:");
  return take(&remote->proxy, settings, secure ? &settings->https_proxy : &settings->http_proxy,
              error);
}

static void remote_clear(void *data) {
  Remote *remote = data;
  char *owned[] = {remote->base,   remote->display_name, remote->identity, remote->authorization,
                   remote->proxy,  remote->no_proxy,     remote->ca_file,  remote->ca_folder,
                   remote->region, remote->key_id,       remote->secret,   remote->session};
  for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) g_free(owned[i]);
  g_ptr_array_unref(remote->unspoken);
}

Remote *remote_new(const Settings *settings, GError **error) {
  g_assert(settings->remote);
  g_autoptr(Remote) remote = g_atomic_rc_box_new0(Remote);
  remote->unspoken = settings_values(settings);
  remote->timeout_ms = settings->timeout_ms;
  if (!locate(remote, settings, error) || !choose_route(remote, settings, error)) return NULL;
  remote->display_name = display_name(settings->remote);

  const char *parts[] = {remote->base,    remote->authorization, remote->proxy,  remote->no_proxy,
                         remote->ca_file, remote->ca_folder,     remote->region, remote->key_id,
                         remote->secret,  remote->session};
  g_autoptr(GString) all = g_string_new(NULL);
  g_string_printf(all, "%ld", remote->timeout_ms);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    g_string_append_printf(all, "\n%s", parts[i] ? parts[i] : "");
  remote->identity = digest_bytes(all->str, all->len);
  return g_steal_pointer(&remote);
}

Remote *remote_ref(Remote *remote) { return g_atomic_rc_box_acquire(remote); }

void remote_unref(Remote *remote) { g_atomic_rc_box_release_full(remote, remote_clear); }

char *remote_url(const Remote *remote, const Transfer *transfer) {
  return g_strjoin("/", remote->base, transfer->area, transfer->name, NULL);
}

Strings *remote_headers(const Remote *remote, const Transfer *transfer) {
  Strings *headers = strings_new();
  if (remote->authorization) strings_printf(headers, "Authorization: %s", remote->authorization);
  if (remote->key_id && remote->secret) {
    g_autofree char *url = remote_url(remote, transfer);
    s3_sign(remote, url, transfer->upload_digest, disk_now(), headers);
  }
  return headers;
}

TransferResult remote_fail(Transfer *transfer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(transfer->failure.reason, sizeof transfer->failure.reason, format, arguments);
  va_end(arguments);
  return TRANSFER_FAILED;
}

void remote_advise(Transfer *transfer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(transfer->failure.fix, sizeof transfer->failure.fix, format, arguments);
  va_end(arguments);
}

// What is made gets the permissions of the store's top folder, so that a group can share it.
static gboolean copy_out(const Remote *remote, const Transfer *transfer, const char *path) {
  struct stat top;
  if (g_mkdir_with_parents(remote->base, 0755) < 0 || stat(remote->base, &top) < 0) return FALSE;
  g_autofree char *area = g_path_get_dirname(path);
  if (mkdir(area, 0700) == 0) (void)chmod(area, top.st_mode & 07777);
  g_autofree char *temporary = g_strconcat(area, "/.upload-XXXXXX", NULL);
  g_auto(Descriptor) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
  if (fd < 0) return FALSE;
  (void)fchmod(fd, top.st_mode & 0644);
  if (disk_copy(transfer->fd, fd, transfer->size) && disk_flush(fd) && rename(temporary, path) == 0)
    return TRUE;
  int reason = errno;
  (void)unlink(temporary);
  errno = reason;
  return FALSE;
}

TransferResult remote_copy(const Remote *remote, Transfer *transfer) {
  g_assert(remote->kind == REMOTE_FOLDER);
  g_autofree char *path = remote_url(remote, transfer);
  struct stat info;
  g_auto(Descriptor) fd = files_open(path, &info);
  if (transfer->upload_digest) {
    g_autofree char *present =
        fd >= 0 && info.st_size == transfer->size ? digest_descriptor(fd) : NULL;
    if (g_strcmp0(present, transfer->upload_digest) == 0) return TRANSFER_DONE;
    if (copy_out(remote, transfer, path)) return TRANSFER_DONE;
  } else if (fd >= 0) {
    if (info.st_size > transfer->size) return TRANSFER_TOO_LARGE;
    if (disk_copy(fd, transfer->fd, info.st_size)) return TRANSFER_DONE;
  } else if (errno == ENOENT) {
    return TRANSFER_MISS;
  }
  const char *cause = g_strerror(errno);
  const char *if_full = transfer->upload_digest ? "Make room in that folder." : FULL_CACHE_FIX;
  remote_advise(transfer, "%s",
                files_write_fix(errno, if_full, "Check the folder and its permissions."));
  return remote_fail(transfer, "%s", cause);
}
