#include "daemon/server.h"

#include <malloc.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/endpoint.h"
#include "build_id.h"
#include "daemon/children.h"
#include "daemon/mailbox.h"
#include "daemon/slots.h"
#include "daemon/storage.h"
#include "daemon/systemd.h"

#define TICK_MS 1000
#define DRAIN_TICK_MS 20
// After a signal, requests get this long to finish, and as long again to unwind once cancelled.
#define GRACE_MS 5000

// The states follow each other in this order only.
typedef enum { SERVING, DRAINING, CANCELLING, CLOSED } State;

static const int kSignals[] = {SIGTERM, SIGINT, SIGHUP};

static struct {
  // Fixed before the first request.
  ServerSetup setup;
  char *scope;
  gint64 started;
  struct stat socket_file;
  // Atomic.
  int served;
  int active;      // clients' requests at work
  int background;  // idle-time requests, queued or at work
  // The loop thread's.
  State state;
  uv_loop_t loop;
  uv_pipe_t listener;
  uv_timer_t tick;
  uv_timer_t deadline;
  uv_signal_t signals[G_N_ELEMENTS(kSignals)];
  GQueue later;         // json_t
  Services *idle_work;  // at most one at a time
  uint64_t last_busy;
  gboolean trimmed;
} server;

const char *server_socket(void) { return server.setup.socket; }

json_t *server_status(void) {
  json_t *status = wire_object("version", OPKILN_VERSION, "build", OPKILN_BUILD_ID, "scope",
                               server.scope, "socket", server_socket(), NULL);
  gint64 uptime = (g_get_monotonic_time() - server.started) / G_USEC_PER_SEC;
  json_object_set_new(status, "pid", json_integer(getpid()));
  json_object_set_new(status, "private", json_boolean(!server_socket()));
  json_object_set_new(status, "systemd",
                      json_boolean(server_socket() && !server.setup.owns_socket));
  json_object_set_new(status, "uptime", json_integer(uptime));
  json_object_set_new(status, "requests", json_integer(g_atomic_int_get(&server.served)));
  json_object_set_new(status, "active", json_integer(g_atomic_int_get(&server.active)));
  json_object_set_new(status, "background", json_integer(g_atomic_int_get(&server.background)));
  children_describe(status);
  json_object_set_new(status, "running", json_true());
  return status;
}

static gboolean socket_is_still_ours(void) {
  struct stat now;
  return stat(server_socket(), &now) == 0 && now.st_dev == server.socket_file.st_dev &&
         now.st_ino == server.socket_file.st_ino;
}

static void on_tick(uv_timer_t *timer);

// A client that connects between the last accept and the close sees its connection reset and tries
// again; one that connects to systemd's socket waits there for the next daemon.
static void server_drain(const char *reason) {
  if (server.state != SERVING) return;
  server.state = DRAINING;
  uv_timer_start(&server.tick, on_tick, 0, DRAIN_TICK_MS);
  if (!server_socket()) return;
  systemd_log(LOG_INFO, "stopping: %s", reason);
  systemd_notify("STOPPING=1");
  if (server.setup.owns_socket && socket_is_still_ours()) unlink(server_socket());
  uv_close((uv_handle_t *)&server.listener, NULL);
  for (json_t *request; (request = g_queue_pop_head(&server.later)); json_decref(request))
    g_atomic_int_add(&server.background, -1);
}

static void on_stuck(uv_timer_t *timer G_GNUC_UNUSED) {
  systemd_log(LOG_ERR, "a cancelled request did not end; exiting without it");
  _exit(1);
}

static void server_cancel(void) {
  if (server.state != DRAINING) return;
  server.state = CANCELLING;
  connections_drop();
  uv_timer_start(&server.deadline, on_stuck, GRACE_MS, 0);
}

static void on_grace_over(uv_timer_t *timer G_GNUC_UNUSED) { server_cancel(); }

static void on_signal(uv_signal_t *handle G_GNUC_UNUSED, int number) {
  server_drain(g_strsignal(number));
  if (uv_is_active((uv_handle_t *)&server.deadline))
    server_cancel();
  else
    uv_timer_start(&server.deadline, on_grace_over, GRACE_MS, 0);
}

static void server_close(void) {
  server.state = CLOSED;
  storage_stop();
  mailbox_close();
  uv_close((uv_handle_t *)&server.tick, NULL);
  uv_close((uv_handle_t *)&server.deadline, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kSignals); i++)
    uv_close((uv_handle_t *)&server.signals[i], NULL);
}

static void idle_work_start(void) {
  g_autoptr(json_t) request = g_queue_pop_head(&server.later);
  if (request_check(request, NULL)) server.idle_work = request_start(request, NULL, NULL);
  if (!server.idle_work) g_atomic_int_add(&server.background, -1);
}

void server_review(void) {
  if (server.state == CLOSED) return;
  if (connections_count() > 0 || g_atomic_int_get(&server.active) > 0) return;
  while (!server.idle_work && server.later.length > 0) idle_work_start();
  if (server.state == SERVING) return;
  if (server.idle_work)
    request_cancel(server.idle_work);
  else if (server.state == CANCELLING || !storage_busy())
    server_close();
}

static void on_tick(uv_timer_t *timer G_GNUC_UNUSED) {
  server_review();
  if (server.state != SERVING) return;
  uint64_t now = uv_now(&server.loop);
  if (connections_count() > 0 || g_atomic_int_get(&server.active) > 0 || server.idle_work ||
      storage_busy()) {
    server.last_busy = now;
    return;
  }
  if (!server.trimmed) malloc_trim(0);
  server.trimmed = TRUE;
  if (server.setup.idle_seconds && now - server.last_busy >= server.setup.idle_seconds * 1000ULL)
    server_drain("idle");
  else if (server.setup.owns_socket && !socket_is_still_ours())
    server_drain("the socket was removed");
}

void server_request_ended(Services *services) {
  if (services == server.idle_work) server.idle_work = NULL;
  g_atomic_int_add(services->idle ? &server.background : &server.active, -1);
  server.last_busy = uv_now(&server.loop);
  server.trimmed = FALSE;
  server_review();
}

static void on_later(void *data) {
  g_autoptr(json_t) request = data;
  if (server.state != SERVING || server.later.length >= LIMIT_IDLE_REQUESTS) return;
  if (server.idle_work && json_equal(server.idle_work->request, request)) return;
  for (GList *link = server.later.head; link; link = link->next)
    if (json_equal(link->data, request)) return;
  g_queue_push_tail(&server.later, g_steal_pointer(&request));
  g_atomic_int_inc(&server.background);
}

void server_later(json_t *request) { mailbox_post(on_later, request); }

// The client goes elsewhere when it sees "refused". A daemon whose program was replaced on disk
// has no clients left, so it makes way for its successor.
static void refuse_stranger(Connection *connection) {
  g_autoptr(GError) error = NULL;
  fault_set(&error, FAULT_DAEMON, "Use `opkiln request`, which finds or starts the right daemon.",
            "this daemon speaks protocol %d, for one opkiln build, mount namespace and batch job",
            WIRE_PROTOCOL);
  g_autoptr(json_t) result = connection_failure(error);
  json_object_set_new(result, "refused", json_true());
  connection_answer(connection, result);
  struct stat program;
  if (stat("/proc/self/exe", &program) == 0 && program.st_nlink == 0)
    server_drain("opkiln was replaced");
}

gboolean server_dispatch(Connection *connection, json_t *request, GError **error) {
  const char *scope = wire_text(request, "scope");
  const char *command = wire_text(request, "command");
  if (wire_number(request, "protocol") != WIRE_PROTOCOL ||
      (scope && server_socket() && !g_str_equal(scope, server.scope))) {
    refuse_stranger(connection);
    return TRUE;
  }
  if (words_have("status stop", command)) {
    if (g_strcmp0(command, "stop") == 0) server_drain("asked to");
    g_autoptr(json_t) result = json_object();
    json_object_set_new(result, "data", server_status());
    connection_answer(connection, result);
    return TRUE;
  }
  if (!request_check(request, error)) return FALSE;
  Services *services = request_start(request, connection, error);
  if (!services) return FALSE;
  connection_bind(connection, services);
  g_atomic_int_inc(&server.served);
  g_atomic_int_inc(&server.active);
  return TRUE;
}

static void on_connection(uv_stream_t *listener, int status) {
  if (status < 0)
    systemd_log(LOG_WARNING, "cannot accept a connection: %s", uv_strerror(status));
  else
    connection_accept(listener);
}

static int server_listen(void) {
  (void)stat(server_socket(), &server.socket_file);
  uv_pipe_init(&server.loop, &server.listener, FALSE);
  int failure = uv_pipe_open(&server.listener, server.setup.fd);
  if (!failure) failure = uv_listen((uv_stream_t *)&server.listener, SOMAXCONN, on_connection);
  if (failure) {
    systemd_log(LOG_ERR, "cannot listen on %s: %s", server_socket(), uv_strerror(failure));
    return failure;
  }
  systemd_log(LOG_INFO, "version %s listens on %s with %d job slots", OPKILN_VERSION,
              server_socket(), children_slots());
  systemd_notify("READY=1");
  return 0;
}

int server_run(const ServerSetup *setup) {
  server.setup = *setup;
  server.scope = endpoint_scope();
  server.started = g_get_monotonic_time();
  if (uv_loop_init(&server.loop) < 0 || !storage_start(&server.loop)) {
    systemd_log(LOG_ERR, "cannot set up the event loop and the cache");
    return 1;
  }
  server.last_busy = uv_now(&server.loop);
  mailbox_open(&server.loop);
  children_start(&server.loop, slots_count());
  uv_timer_init(&server.loop, &server.deadline);
  uv_timer_init(&server.loop, &server.tick);
  uv_timer_start(&server.tick, on_tick, TICK_MS, TICK_MS);
  for (size_t i = 0; i < G_N_ELEMENTS(kSignals); i++) {
    uv_signal_init(&server.loop, &server.signals[i]);
    uv_signal_start(&server.signals[i], on_signal, kSignals[i]);
  }
  if (!server_socket()) {
    connection_adopt(&server.loop, setup->fd);
    server_drain("private");
  } else if (server_listen() < 0) {
    return 1;
  }
  uv_run(&server.loop, UV_RUN_DEFAULT);
  if (uv_loop_close(&server.loop) == 0) return 0;
  systemd_log(LOG_ERR, "the event loop ended with handles open");
  return 1;
}
