#include "daemon/request.h"

#include "daemon/loop_thread.h"
#include "daemon/mailbox.h"
#include "daemon/systemd.h"

// An event on its way to the loop thread.
typedef struct {
  Request *request;  // whose client gets it
  json_t *event;     // owned
} PostedEvent;

static GMutex latest_file_lock;

Request *request_new(json_t *body, Connection *connection) {
  ASSERT_ON_LOOP();
  Strings *env = wire_strings(body, "env");
  g_ptr_array_add(env, NULL);
  Request *request = g_new(Request, 1);
  *request = (Request){.body = json_incref(body),
                       .command = wire_text(body, "command"),
                       .cwd = wire_text(body, "cwd"),
                       .env = (char **)g_ptr_array_free(env, FALSE),
                       .idle = !connection,
                       .started = g_get_monotonic_time(),
                       .connection = connection};
  return request;
}

void request_free(Request *request) {
  ASSERT_ON_LOOP();
  json_decref(request->body);
  g_strfreev(request->env);
  g_free(request->latest_file);
  g_free(request);
}

void request_cancel(Request *request) {
  ASSERT_ON_LOOP();
  request->connection = NULL;
  g_atomic_int_set(&request->cancelled, TRUE);
}

gboolean request_is_cancelled(const Request *request) {
  return g_atomic_int_get(&request->cancelled);
}

gboolean request_fail_cancelled(GError **error) {
  return fault_set(error, FAULT_CANCELLED, NULL, "the request was cancelled");
}

static void post_event(Request *request, json_t *event, MailboxCallback deliver) {
  PostedEvent *posted = g_new(PostedEvent, 1);
  *posted = (PostedEvent){.request = request, .event = event};
  mailbox_post(deliver, posted);
}

static void on_event(void *data) {
  g_autofree PostedEvent *posted = data;
  g_autoptr(json_t) event = posted->event;
  if (posted->request->connection) connection_send(posted->request->connection, event);
}

void request_note(Request *request, const char *text) {
  post_event(request, wire_object("event", "note", "text", text, NULL), on_event);
}

void request_library(Request *request, const char *name, const char *state) {
  post_event(request, wire_object("event", "library", "name", name, "state", state, NULL),
             on_event);
}

void request_progress(Request *request, const char *file, const char *title, const char *state) {
  if (!file) return;
  g_mutex_lock(&latest_file_lock);
  g_free(request->latest_file);
  request->latest_file = g_strdup(file);
  g_mutex_unlock(&latest_file_lock);
  json_t *event =
      wire_object("event", "progress", "file", file, "step", title, "state", state, NULL);
  gint64 milliseconds = (g_get_monotonic_time() - request->started) / 1000;
  json_object_set_new(event, "seconds", json_real((double)milliseconds / 1000));
  post_event(request, event, on_event);
}

char *request_latest_file(Request *request) {
  g_mutex_lock(&latest_file_lock);
  char *file = g_strdup(request->latest_file);
  g_mutex_unlock(&latest_file_lock);
  return file;
}

static void log_result(const Request *request, const json_t *result) {
  const json_t *error = json_object_get(result, "error");
  double seconds = (double)(g_get_monotonic_time() - request->started) / G_USEC_PER_SEC;
  if (error)
    systemd_log(LOG_NOTICE, "%s in %s failed after %.1f s: %s", request->command, request->cwd,
                seconds, wire_text(error, "message"));
  else if (g_atomic_int_get(&request->ran_child))
    systemd_log(LOG_INFO, "%s in %s took %.1f s", request->command, request->cwd, seconds);
}

static void on_result(void *data) {
  g_autofree PostedEvent *posted = data;
  g_autoptr(json_t) result = posted->event;
  log_result(posted->request, result);
  Connection *connection = g_steal_pointer(&posted->request->connection);
  if (connection) connection_answer(connection, result);
}

void request_answer(Request *request, json_t *result) { post_event(request, result, on_result); }
