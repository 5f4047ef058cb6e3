#include "daemon/transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "build_id.h"
#include "cache/disk.h"
#include "daemon/libcurl.h"
#include "daemon/loop_thread.h"
#include "daemon/request.h"

#define CANCEL_POLL_MICROSECONDS 100000
#define MAX_REPLY_BYTES (1 << 20)  // of a body that is not the file asked for
#define STALLED_BYTES_PER_SECOND 1024L

// It lives on the stack of the thread that waits for it.
typedef struct {
  const Libcurl *curl;  // the loaded library
  CURL *easy;           // the loop thread's from `added` until `finished`
  Transfer *transfer;   // what to send or fetch
  gint64 received;      // bytes of the response's body so far
  gboolean too_large;   // the body was cut off at its limit
  int write_errno;      // why the body could not be written here; else 0
  CURLcode code;        // libcurl's result, once `finished`
  // Under `lock`.
  gboolean added;      // to the multi handle
  gboolean cancelled;  // its request was, or the daemon is stopping
  gboolean finished;   // the loop has let go of it
} HttpTransfer;

static GMutex lock;  // guards `pending`, its items' three flags, and `running`
static GCond transfer_finished;
static GQueue pending;
static gboolean running;

// These belong to the loop's thread.
static const Libcurl *curl;
static CURLM *multi;
static uv_async_t wake;
static uv_timer_t timer;
static GSList *polls;

static void finish(HttpTransfer *http, CURLcode code) {
  ASSERT_ON_LOOP();
  g_assert(!http->finished);
  if (http->added) curl->multi_remove_handle(multi, http->easy);
  g_queue_remove(&pending, http);
  http->code = code;
  http->finished = TRUE;
  g_cond_broadcast(&transfer_finished);
}

static void advance(curl_socket_t socket, int events) {
  int count;
  curl->multi_socket_action(multi, socket, events, &count);
  for (;;) {
    const CURLMsg *message = curl->multi_info_read(multi, &count);
    if (!message) return;
    if (message->msg != CURLMSG_DONE) continue;
    char *http;
    curl->easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &http);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    finish((HttpTransfer *)http, message->data.result);
  }
}

static void on_timer(G_GNUC_UNUSED uv_timer_t *handle) { advance(CURL_SOCKET_TIMEOUT, 0); }

static void on_poll(uv_poll_t *poll, int status, int events) {
  advance(GPOINTER_TO_INT(poll->data), (status < 0 ? CURL_CSELECT_ERR : 0) |
                                           (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                                           (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static int set_timer(G_GNUC_UNUSED CURLM *owner, long milliseconds, G_GNUC_UNUSED void *data) {
  if (milliseconds < 0)
    uv_timer_stop(&timer);
  else
    uv_timer_start(&timer, on_timer, milliseconds, 0);
  return 0;
}

static void free_handle(uv_handle_t *handle) { g_free(handle); }

static void close_poll(uv_poll_t *poll) {
  polls = g_slist_remove(polls, poll);
  uv_close((uv_handle_t *)poll, free_handle);
}

// A socket that cannot be polled ends in its transfer's time-out.
static int set_poll(G_GNUC_UNUSED CURL *easy, curl_socket_t socket, int wanted,
                    G_GNUC_UNUSED void *data, void *assigned) {
  uv_poll_t *poll = assigned;
  if (wanted == CURL_POLL_REMOVE) {
    if (poll) close_poll(poll);
    curl->multi_assign(multi, socket, NULL);
    return 0;
  }
  if (!poll) {
    poll = g_new0(uv_poll_t, 1);
    if (uv_poll_init_socket(wake.loop, poll, socket) < 0) {
      g_free(poll);
      return 0;
    }
    poll->data = GINT_TO_POINTER(socket);
    polls = g_slist_prepend(polls, poll);
    curl->multi_assign(multi, socket, poll);
  }
  uv_poll_start(
      poll, (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0),
      on_poll);
  return 0;
}

static void add_to_multi(HttpTransfer *http) {
  curl = http->curl;
  if (!multi) {
    multi = curl->multi_init();
    if (!multi) return;
    curl->multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, set_poll);
    curl->multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl->multi_setopt(multi, CURLMOPT_MAXCONNECTS, 4L);
  }
  http->added = curl->multi_add_handle(multi, http->easy) == CURLM_OK;
}

static void on_wake(G_GNUC_UNUSED uv_async_t *handle) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  for (GList *link = pending.head, *next; link; link = next) {
    next = link->next;
    HttpTransfer *http = link->data;
    http->cancelled |= !running;
    if (!http->cancelled && !http->added) add_to_multi(http);
    if (http->cancelled || !http->added) finish(http, CURLE_FAILED_INIT);
  }
}

gboolean transfers_start(uv_loop_t *loop) {
  ASSERT_ON_LOOP();
  if (uv_async_init(loop, &wake, on_wake) < 0) return FALSE;
  uv_unref((uv_handle_t *)&wake);
  uv_timer_init(loop, &timer);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  running = TRUE;
  return TRUE;
}

void transfers_stop(void) {
  ASSERT_ON_LOOP();
  g_mutex_lock(&lock);
  gboolean was_running = running;
  running = FALSE;
  g_mutex_unlock(&lock);
  if (!was_running) return;
  on_wake(&wake);
  if (multi) curl->multi_cleanup(multi);
  multi = NULL;
  while (polls) close_poll(polls->data);
  uv_close((uv_handle_t *)&timer, NULL);
  uv_close((uv_handle_t *)&wake, NULL);
}

static long status_of(const HttpTransfer *http) {
  long status = 0;
  http->curl->easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

static size_t receive_bytes(char *bytes, size_t size, size_t count, void *data) {
  HttpTransfer *http = data;
  gboolean wanted = !http->transfer->upload_digest && status_of(http) == 200;
  http->received += (gint64)(size * count);
  http->too_large = http->received > (wanted ? http->transfer->size : MAX_REPLY_BYTES);
  if (http->too_large) return 0;
  if (!wanted) return size * count;
  if (disk_write(http->transfer->fd, bytes, size * count)) return size * count;
  http->write_errno = errno;
  return 0;
}

static size_t send_bytes(char *bytes, size_t size, size_t count, void *transfer) {
  ssize_t got = read(((Transfer *)transfer)->fd, bytes, size * count);
  return got < 0 ? CURL_READFUNC_ABORT : (size_t)got;
}

// libcurl starts an upload again when a kept connection turns out to be closed.
static int rewind_upload(void *transfer, curl_off_t offset, int origin) {
  return lseek(((Transfer *)transfer)->fd, offset, origin) < 0 ? CURL_SEEKFUNC_FAIL
                                                               : CURL_SEEKFUNC_OK;
}

static int hide_from_children(G_GNUC_UNUSED void *data, curl_socket_t socket,
                              G_GNUC_UNUSED curlsocktype purpose) {
  return fcntl(socket, F_SETFD, FD_CLOEXEC) < 0 ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

static void configure(HttpTransfer *http, const Remote *remote, struct curl_slist *headers) {
#define SET(option, value) http->curl->easy_setopt(http->easy, CURLOPT_##option, value)
  Transfer *transfer = http->transfer;
  g_autofree char *url = remote_url(remote, transfer);
  SET(URL, url);
  SET(HTTPHEADER, headers);
  SET(USERAGENT, "opkiln/" OPKILN_VERSION);
  SET(PRIVATE, http);
  SET(NOSIGNAL, 1L);
  SET(SOCKOPTFUNCTION, hide_from_children);
  SET(WRITEFUNCTION, receive_bytes);
  SET(WRITEDATA, http);
  SET(PROXY, remote->proxy);  // set even when empty, or libcurl reads the daemon's environment
  SET(NOPROXY, remote->no_proxy);
  if (remote->ca_file) SET(CAINFO, remote->ca_file);
  if (remote->ca_file) SET(PROXY_CAINFO, remote->ca_file);
  if (remote->ca_folder) SET(CAPATH, remote->ca_folder);
  SET(TIMEOUT_MS, (long)transfer->timeout_ms);
  SET(CONNECTTIMEOUT_MS, (long)remote->timeout_ms);
  SET(LOW_SPEED_LIMIT, STALLED_BYTES_PER_SECOND);
  SET(LOW_SPEED_TIME, (long)(remote->timeout_ms + 999) / 1000);
#if LIBCURL_VERSION_NUM >= 0x075700
  SET(QUICK_EXIT, 1L);  // or a name lookup that timed out is waited for, on the loop
#endif
  if (!transfer->upload_digest) return;
  SET(UPLOAD, 1L);
  SET(INFILESIZE_LARGE, (curl_off_t)transfer->size);
  SET(READFUNCTION, send_bytes);
  SET(READDATA, transfer);
  SET(SEEKFUNCTION, rewind_upload);
  SET(SEEKDATA, transfer);
}

static void await(HttpTransfer *http, Request *request) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!running) {
    http->cancelled = TRUE;
    return;
  }
  g_queue_push_tail(&pending, http);
  uv_async_send(&wake);
  while (!http->finished) {
    if (g_cond_wait_until(&transfer_finished, &lock,
                          g_get_monotonic_time() + CANCEL_POLL_MICROSECONDS))
      continue;
    g_mutex_unlock(&lock);
    gboolean cancelled = request && request_is_cancelled(request);
    g_mutex_lock(&lock);
    http->cancelled |= cancelled;
    if (cancelled && running) uv_async_send(&wake);
  }
}

// Only libcurl's fixed texts are passed on: its detailed ones can quote a URL with a password.
static TransferResult result_of(const HttpTransfer *http) {
  Transfer *transfer = http->transfer;
  long status = status_of(http);
  if (http->cancelled) return TRANSFER_CANCELLED;
  if (status == 404 && !transfer->upload_digest && http->code == CURLE_OK) return TRANSFER_MISS;
  if (status >= 300) return remote_fail(transfer, "the server answered HTTP %ld", status);
  if (http->too_large) return remote_fail(transfer, "the server sent more than it should");
  if (http->write_errno) return remote_fail(transfer, "%s here", g_strerror(http->write_errno));
  if (http->code != CURLE_OK)
    return remote_fail(transfer, "%s", http->curl->easy_strerror(http->code));
  return TRANSFER_DONE;
}

TransferResult transfers_perform(const Remote *remote, Transfer *transfer, void *request) {
  ASSERT_OFF_LOOP();
  HttpTransfer http = {.curl = libcurl_load(), .transfer = transfer};
  if (http.curl) http.easy = http.curl->easy_init();
  if (!http.easy)
    return remote_fail(transfer, "libcurl is not installed (the package libcurl4, or libcurl)");
  g_autoptr(Strings) lines = remote_headers(remote, transfer);
  struct curl_slist *headers = http.curl->slist_append(NULL, "Expect:");
  EACH (const char, line, lines) headers = http.curl->slist_append(headers, line);
  configure(&http, remote, headers);
  await(&http, request);
  TransferResult result = result_of(&http);
  http.curl->easy_cleanup(http.easy);
  http.curl->slist_free_all(headers);
  return result;
}
