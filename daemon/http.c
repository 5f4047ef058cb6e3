#include "daemon/http.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "build_id.h"
#include "cache/disk.h"
#include "cache/refusal.h"
#include "daemon/libcurl.h"

#define MAX_REPLY_BYTES (64 << 10)  // of a body that is not the file asked for
#define STALLED_BYTES_PER_SECOND 1024L
#define MAX_IDLE_HANDLES 4
#define MAX_RETRY_AFTER_SECONDS 86400

typedef struct {
  const Libcurl *curl;     // the loaded library
  CURL *easy;              // this thread's until the request ends
  Transfer *transfer;      // what to send or fetch
  HttpProgress *progress;  // shared with the thread that waits
  gint64 received;         // bytes of the file so far
  gboolean too_large;      // the file was cut off at its limit
  int file_errno;          // why the file could not be written or read here; else 0
  GString *reply;          // the body, where that is not the file
  char *region;            // the header x-amz-bucket-region, or NULL
} Http;

// Each keeps its connection open for the next request.
static GMutex idle_lock;
static GQueue idle_handles;

static CURL *handle_take(const Libcurl *curl) {
  g_mutex_lock(&idle_lock);
  CURL *easy = g_queue_pop_head(&idle_handles);
  g_mutex_unlock(&idle_lock);
  return easy ? easy : curl->easy_init();
}

static void handle_return(const Libcurl *curl, CURL *easy, gboolean reusable) {
  curl->easy_reset(easy);
  g_mutex_lock(&idle_lock);
  gboolean kept = reusable && idle_handles.length < MAX_IDLE_HANDLES;
  if (kept) g_queue_push_head(&idle_handles, easy);
  g_mutex_unlock(&idle_lock);
  if (!kept) curl->easy_cleanup(easy);
}

static long number_of(const Http *http, CURLINFO what) {
  long number = 0;
  http->curl->easy_getinfo(http->easy, what, &number);
  return number;
}

static int is_abandoned(void *http, G_GNUC_UNUSED curl_off_t to_get, G_GNUC_UNUSED curl_off_t got,
                        G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent) {
  return g_atomic_int_get(&((Http *)http)->progress->abandoned);
}

// A number of seconds, or a date. libcurl reads this header itself only from 7.66.
static gint64 retry_after_ms(const Http *http, const char *value) {
  gint64 seconds = value[strspn(value, G_CSET_DIGITS)]
                       ? http->curl->getdate(value, NULL) - disk_now()
                       : g_ascii_strtoll(value, NULL, 10);
  return CLAMP(seconds, 0, MAX_RETRY_AFTER_SECONDS) * 1000;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *data) {
  Http *http = data;
  g_autofree char *line = g_strndup(bytes, size * count);
  char *value = strchr(line, ':');
  if (!value) return size * count;
  *value = '\0';
  value = g_strstrip(value + 1);
  if (g_ascii_strcasecmp(line, "Retry-After") == 0)
    http->transfer->failure.retry_after_ms = retry_after_ms(http, value);
  if (g_ascii_strcasecmp(line, "x-amz-bucket-region") == 0 && !http->region)
    http->region = g_strdup(value);
  return size * count;
}

static size_t receive_bytes(char *bytes, size_t size, size_t count, void *data) {
  Http *http = data;
  size *= count;
  if (g_atomic_int_get(&http->progress->abandoned)) return 0;
  if (http->transfer->upload_digest || number_of(http, CURLINFO_RESPONSE_CODE) != 200) {
    g_string_append_len(http->reply, bytes, (gssize)size);
    return http->reply->len > MAX_REPLY_BYTES ? 0 : size;
  }
  http->received += (gint64)size;
  http->too_large = http->received > http->transfer->size;
  if (http->too_large) return 0;
  if (disk_write(http->transfer->fd, bytes, size)) return size;
  http->file_errno = errno;
  return 0;
}

static size_t send_bytes(char *bytes, size_t size, size_t count, void *data) {
  Http *http = data;
  ssize_t got = read(http->transfer->fd, bytes, size * count);
  if (got >= 0) return (size_t)got;
  http->file_errno = errno;
  return CURL_READFUNC_ABORT;
}

// libcurl starts an upload again when a kept connection turns out to be closed.
static int rewind_upload(void *transfer, curl_off_t offset, int origin) {
  return lseek(((Transfer *)transfer)->fd, offset, origin) < 0 ? CURL_SEEKFUNC_FAIL
                                                               : CURL_SEEKFUNC_OK;
}

static int on_lookup(G_GNUC_UNUSED void *resolver, G_GNUC_UNUSED void *reserved, void *progress) {
  g_atomic_int_set(&((HttpProgress *)progress)->resolving, TRUE);
  return 0;
}

static int on_socket(void *progress, curl_socket_t socket, G_GNUC_UNUSED curlsocktype purpose) {
  g_atomic_int_set(&((HttpProgress *)progress)->resolving, FALSE);
  return fcntl(socket, F_SETFD, FD_CLOEXEC) < 0 ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

// Every option here is in libcurl 7.61.
static void configure(Http *http, const Remote *remote, struct curl_slist *headers) {
#define SET(option, value) http->curl->easy_setopt(http->easy, CURLOPT_##option, value)
  Transfer *transfer = http->transfer;
  g_autofree char *url = remote_url(remote, transfer);
  SET(URL, url);
  SET(HTTPHEADER, headers);
  SET(USERAGENT, "opkiln/" OPKILN_VERSION);
  SET(NOSIGNAL, 1L);
  SET(RESOLVER_START_FUNCTION, on_lookup);
  SET(RESOLVER_START_DATA, http->progress);
  SET(SOCKOPTFUNCTION, on_socket);
  SET(SOCKOPTDATA, http->progress);
  SET(NOPROGRESS, 0L);
  SET(XFERINFOFUNCTION, is_abandoned);
  SET(XFERINFODATA, http);
  SET(HEADERFUNCTION, receive_header);
  SET(HEADERDATA, http);
  SET(WRITEFUNCTION, receive_bytes);
  SET(WRITEDATA, http);
  // These two are set even when empty, or libcurl reads the daemon's environment.
  SET(PROXY, remote->proxy ? remote->proxy : "");
  SET(NOPROXY, remote->no_proxy ? remote->no_proxy : "");
  if (remote->ca_file) SET(CAINFO, remote->ca_file);
  if (remote->ca_file) SET(PROXY_CAINFO, remote->ca_file);
  if (remote->ca_folder) SET(CAPATH, remote->ca_folder);
  SET(TIMEOUT_MS, (long)transfer->timeout_ms);
  SET(CONNECTTIMEOUT_MS, (long)remote->timeout_ms);
  SET(LOW_SPEED_LIMIT, STALLED_BYTES_PER_SECOND);
  SET(LOW_SPEED_TIME, (long)(remote->timeout_ms + 999) / 1000);
  if (!transfer->upload_digest) return;
  SET(UPLOAD, 1L);
  SET(INFILESIZE_LARGE, (curl_off_t)transfer->size);
  SET(READFUNCTION, send_bytes);
  SET(READDATA, http);
  SET(SEEKFUNCTION, rewind_upload);
  SET(SEEKDATA, transfer);
}

// Whether a connection was made and then lost. A time-out has used up the wait already.
static gboolean was_cut_off(const Http *http, CURLcode code) {
  switch (code) {
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM: return TRUE;
    case CURLE_COULDNT_CONNECT: return number_of(http, CURLINFO_OS_ERRNO) == ECONNRESET;
    default: return FALSE;
  }
}

// Only libcurl's fixed texts are passed on: its detailed ones can quote a URL with a password.
static TransferResult result_of(const Http *http, const Remote *remote, CURLcode code) {
  Transfer *transfer = http->transfer;
  long status = number_of(http, CURLINFO_RESPONSE_CODE);
  long tunnel = number_of(http, CURLINFO_HTTP_CONNECTCODE);
  if (!status && tunnel >= 300) {
    transfer->failure.transient = refusal_is_transient(tunnel);
    remote_advise(transfer, "Check https_proxy, or list the server in no_proxy.");
    return remote_fail(transfer, "the proxy answered HTTP %ld", tunnel);
  }
  if (status >= (transfer->upload_digest ? 300 : 201))
    return refusal_read(
        remote, transfer,
        &(Refusal){.status = status, .body = http->reply->str, .region = http->region});
  if (http->too_large || http->reply->len > MAX_REPLY_BYTES)
    return remote_fail(transfer, "the server sent more than it should");
  if (http->file_errno) {
    remote_advise(transfer, "%s",
                  files_write_fix(http->file_errno, FULL_CACHE_FIX, "Check the cache's disk."));
    return remote_fail(transfer, "%s here", g_strerror(http->file_errno));
  }
  if (code == CURLE_OK) return TRANSFER_DONE;
  transfer->failure.transient = was_cut_off(http, code);
  return remote_fail(transfer, "%s", http->curl->easy_strerror(code));
}

TransferResult http_perform(const Remote *remote, Transfer *transfer, HttpProgress *progress) {
  const Libcurl *curl = libcurl_load();
  CURL *easy = curl ? handle_take(curl) : NULL;
  if (!easy) {
    remote_advise(transfer, "Install the package libcurl4, or libcurl.");
    return remote_fail(transfer, "libcurl is not installed");
  }
  g_autoptr(GString) reply = g_string_new(NULL);
  Http http = {
      .curl = curl, .easy = easy, .transfer = transfer, .progress = progress, .reply = reply};
  g_autoptr(Strings) lines = remote_headers(remote, transfer);
  struct curl_slist *headers = curl->slist_append(NULL, "Expect:");
  EACH (const char, line, lines) headers = curl->slist_append(headers, line);
  configure(&http, remote, headers);
  TransferResult result = result_of(&http, remote, curl->easy_perform(easy));
  // The next attempt gets a new connection, and perhaps with it another of the server's machines.
  handle_return(curl, easy, result != TRANSFER_FAILED);
  curl->slist_free_all(headers);
  g_free(http.region);
  return result;
}
