#include "daemon/request.h"

#include "daemon/children.h"
#include "daemon/mailbox.h"
#include "daemon/server.h"
#include "daemon/storage.h"
#include "daemon/systemd.h"
#include "ops/commands/commands.h"

typedef struct {
  Services *services;
  json_t *event;
} Message;

static GMutex latest_file_lock;

gboolean request_check(const json_t *request, GError **error) {
  if (!commands_check_types(request, error)) return FALSE;
  const char *command = wire_text(request, "command");
  const char *cwd = wire_text(request, "cwd");
  if (g_strcmp0(command, "cache") != 0 && !commands_exist(command))
    return fault_set(error, FAULT_USAGE, PROTOCOL_FIX, "there is no command \"%.100s\"",
                     command ? command : "");
  if (!cwd || *cwd != '/' || !json_is_array(json_object_get(request, "env")))
    return fault_set(error, FAULT_USAGE, PROTOCOL_FIX,
                     "the request needs an absolute \"cwd\" and an \"env\"");
  return TRUE;
}

gboolean request_fail_cancelled(GError **error) {
  return fault_set(error, FAULT_CANCELLED, NULL, "the request was cancelled");
}

static void log_result(const Services *services, const json_t *result) {
  const json_t *error = json_object_get(result, "error");
  const char *command = wire_text(services->request, "command");
  double seconds = (double)(g_get_monotonic_time() - services->started) / G_USEC_PER_SEC;
  if (error)
    systemd_log(LOG_NOTICE, "%s in %s failed after %.1f s: %s", command, services->cwd, seconds,
                wire_text(error, "message"));
  else if (g_atomic_int_get(&services->ran_child))
    systemd_log(LOG_INFO, "%s in %s took %.1f s", command, services->cwd, seconds);
}

static void on_message(void *data) {
  g_autofree Message *message = data;
  g_autoptr(json_t) event = message->event;
  Services *services = message->services;
  if (g_strcmp0(wire_text(event, "event"), "result") == 0) {
    log_result(services, event);
    if (services->connection) connection_answer(g_steal_pointer(&services->connection), event);
  } else if (services->connection) {
    connection_send(services->connection, event);
  }
}

void request_send(Services *services, json_t *event) {
  Message *message = g_new(Message, 1);
  *message = (Message){services, event};
  mailbox_post(on_message, message);
}

void request_progress(Services *services, const char *file, const char *step, const char *state) {
  if (!file) return;
  g_mutex_lock(&latest_file_lock);
  g_free(services->latest_file);
  services->latest_file = g_strdup(file);
  g_mutex_unlock(&latest_file_lock);
  json_t *event =
      wire_object("event", "progress", "file", file, "step", step, "state", state, NULL);
  gint64 milliseconds = (g_get_monotonic_time() - services->started) / 1000;
  json_object_set_new(event, "seconds", json_real((double)milliseconds / 1000));
  request_send(services, event);
}

char *request_latest_file(Services *services) {
  g_mutex_lock(&latest_file_lock);
  char *file = g_strdup(services->latest_file);
  g_mutex_unlock(&latest_file_lock);
  return file;
}

void request_cancel(Services *services) {
  services->connection = NULL;
  g_atomic_int_set(&services->cancelled, TRUE);
  children_cancel(services);
}

static void request_free(Services *services) {
  json_decref(services->request);
  g_strfreev(services->env);
  g_free(services->latest_file);
  g_free(services);
}

static void on_thread_ended(void *data) {
  Services *services = data;
  pthread_join(services->thread, NULL);
  server_request_ended(services);
  request_free(services);
}

static void *request_main(void *data) {
  Services *services = data;
  const char *command = wire_text(services->request, "command");
  g_autoptr(GError) error = NULL;
  Storage *storage = storage_open(services, services->env, services->cwd, &error);
  g_autoptr(json_t) result = NULL;
  if (storage && g_str_equal(command, "cache"))
    result = command_cache(storage, services->request, &error);
  else if (storage)
    result = commands_run(services, storage, services->request, &error);
  if (!storage && g_str_equal(command, "compiler")) {  // most such calls have no need of a cache
    services_note(services, "%s; this call goes to the real compiler", error->message);
    result = json_pack("{s{sb}}", "data", "pass", TRUE);
  }
  if (!result && !error)
    fault_set(&error, FAULT_DAEMON, "This is a bug in opkiln; please report it.",
              "%s failed without a reason", command);

  // A hit is answered before the cache is tidied. After real work the wait is of no account, and
  // the client then finds the cache within its cap and free of staging.
  if (storage && (!result || g_atomic_int_get(&services->ran_child)))
    g_clear_pointer(&storage, storage_close);
  json_t *event = result ? json_deep_copy(result) : connection_failure(error);
  wire_put(event, "event", "result");
  request_send(services, event);
  if (storage) storage_close(storage);
  mailbox_post(on_thread_ended, services);
  return NULL;
}

Services *request_start(json_t *request, Connection *connection, GError **error) {
  Strings *env = wire_strings(request, "env");
  g_ptr_array_add(env, NULL);
  Services *services = g_new(Services, 1);
  *services = (Services){.request = json_incref(request),
                         .cwd = wire_text(request, "cwd"),
                         .env = (char **)g_ptr_array_free(env, FALSE),
                         .idle = !connection,
                         .started = g_get_monotonic_time(),
                         .connection = connection};
  int failure = pthread_create(&services->thread, NULL, request_main, services);
  if (!failure) return services;
  request_free(services);
  fault_set(error, FAULT_LIMIT, "Run fewer builds at once, or raise the limit on processes.",
            "the daemon cannot start a thread: %s", g_strerror(failure));
  return NULL;
}
