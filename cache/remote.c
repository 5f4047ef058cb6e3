#include "cache/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/s3.h"

char *remote_display_name(const char *location) {
  const char *scheme_end = strstr(location, "://");
  if (!scheme_end) return g_strdup(location);
  const char *at = strrchr(location, '@');
  const char *host = at && at > scheme_end ? at + 1 : scheme_end + 3;
  return g_strdup_printf("%.*s://%.*s", (int)(scheme_end - location), location,
                         (int)strcspn(host, "?#"), host);
}

static char *variable_or(const Settings *settings, const char *names, const char *fallback) {
  const char *value = settings_variable(settings, names);
  return g_strdup(value ? value : fallback);
}

static char *http_authorization(const Settings *settings) {
  if (settings->token) return g_strconcat("Bearer ", settings->token, NULL);
  if (!settings->user) return NULL;
  g_autofree char *pair = g_strconcat(settings->user, ":", settings->password, NULL);
  g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
  return g_strconcat("Basic ", encoded, NULL);
}

static gboolean is_web_address(const char *text) {
  return g_str_has_prefix(text, "http://") || g_str_has_prefix(text, "https://");
}

static gboolean locate(Remote *remote, const Settings *settings, GError **error) {
  const char *location = settings->remote;
  if (*location == '/') {
    remote->kind = REMOTE_FOLDER;
    remote->base = g_strdup(location);
    return TRUE;
  }
  if (g_str_has_prefix(location, "s3://")) {
    remote->kind = REMOTE_S3;
    remote->region = variable_or(settings, "AWS_REGION AWS_DEFAULT_REGION", "us-east-1");
    remote->key_id = variable_or(settings, "AWS_ACCESS_KEY_ID", NULL);
    remote->secret = variable_or(settings, "AWS_SECRET_ACCESS_KEY", NULL);
    remote->session = variable_or(settings, "AWS_SESSION_TOKEN", NULL);
    const char *endpoint = settings_variable(settings, "AWS_ENDPOINT_URL_S3");
    remote->base = s3_base_url(location, endpoint ? endpoint : settings->endpoint, remote->region);
  } else {
    remote->kind = REMOTE_HTTP;
    remote->base = g_strdup(location);
    remote->authorization = http_authorization(settings);
  }
  if (!remote->base || !is_web_address(remote->base) || strpbrk(remote->base, "?# \t\r\n"))
    return fault_set(error, FAULT_CONFIG,
                     "Name a folder, http(s)://HOST/PATH, or s3://BUCKET/PATH; an S3 endpoint "
                     "starts with http:// or https://.",
                     "%s is not an address that opkiln can use", remote->display_name);
  for (char *last = strchr(remote->base, '\0') - 1; *last == '/'; last--) *last = '\0';
  return TRUE;
}

static void remote_clear(void *data) {
  Remote *remote = data;
  char *owned[] = {remote->base,   remote->display_name, remote->identity, remote->authorization,
                   remote->proxy,  remote->no_proxy,     remote->ca_file,  remote->ca_folder,
                   remote->region, remote->key_id,       remote->secret,   remote->session};
  for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) g_free(owned[i]);
}

Remote *remote_new(const Settings *settings, GError **error) {
  g_assert(settings->remote);
  g_autoptr(Remote) remote = g_atomic_rc_box_new0(Remote);
  remote->display_name = remote_display_name(settings->remote);
  remote->timeout_ms = settings->timeout_ms;
  if (!locate(remote, settings, error)) return NULL;
  remote->proxy = variable_or(settings,
                              g_str_has_prefix(remote->base, "https:")
                                  ? "https_proxy HTTPS_PROXY all_proxy ALL_PROXY"
                                  : "http_proxy all_proxy ALL_PROXY",
                              "");
  remote->no_proxy = variable_or(settings, "no_proxy NO_PROXY", "");
  const char *bundles = remote->kind == REMOTE_S3 ? "AWS_CA_BUNDLE CURL_CA_BUNDLE SSL_CERT_FILE"
                                                  : "CURL_CA_BUNDLE SSL_CERT_FILE";
  remote->ca_file =
      settings->ca_file ? g_strdup(settings->ca_file) : variable_or(settings, bundles, NULL);
  remote->ca_folder = variable_or(settings, "SSL_CERT_DIR", NULL);

  const char *parts[] = {remote->base,    remote->authorization, remote->proxy,  remote->no_proxy,
                         remote->ca_file, remote->ca_folder,     remote->region, remote->key_id,
                         remote->secret,  remote->session};
  g_autoptr(GString) all = g_string_new(NULL);
  g_string_printf(all, "%ld", remote->timeout_ms);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (parts[i] && strpbrk(parts[i], "\r\n")) {
      fault_set(error, FAULT_CONFIG, "Remove it; a token read from a file often ends in one.",
                "a setting for %s has a line break in it", remote->display_name);
      return NULL;
    }
    g_string_append_printf(all, "\n%s", parts[i] ? parts[i] : "");
  }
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
  g_vsnprintf(transfer->reason, sizeof transfer->reason, format, arguments);
  va_end(arguments);
  return TRANSFER_FAILED;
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
  g_auto(Descriptor) fd = disk_open(path, &info);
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
  return remote_fail(transfer, "%s", g_strerror(errno));
}
