#include "daemon/connection.h"

#include <poll.h>

#include "base/bounds.h"
#include "base/endpoint.h"
#include "daemon/loop_thread.h"
#include "daemon/systemd.h"

typedef enum {
  READING,   // the request is arriving, or on_request is deciding what to do with it
  BOUND,     // an owner works on the request
  ANSWERED,  // the result is being flushed
  CLOSING,   // its handles are being closed
  CONNECTION_STATE_COUNT,
} ConnectionState;

static const gboolean kTransitions[CONNECTION_STATE_COUNT][CONNECTION_STATE_COUNT] = {
    [READING] = {[BOUND] = TRUE, [ANSWERED] = TRUE, [CLOSING] = TRUE},
    [BOUND] = {[ANSWERED] = TRUE, [CLOSING] = TRUE},
    [ANSWERED] = {[CLOSING] = TRUE},
};

struct Connection {
  uv_pipe_t pipe;          // the socket
  uv_timer_t timer;        // fires each second, for time-outs and "alive" events
  uv_shutdown_t shutdown;  // flushes the result
  GList link;              // in `connections`
  int open_handles;        // of `pipe` and `timer`; it is freed at 0
  ConnectionState state;   // changed only by connection_enter
  GString *line;           // while READING: the request so far
  void *owner;             // while BOUND: see connection_bind
  int waited_seconds;      // for the request to come, or for the client to take the result
};

typedef struct {
  uv_write_t write;  // first, so that libuv's pointer leads back here
  char *text;        // must live until the write ends
} PendingWrite;

static ConnectionSetup server;
static GQueue connections;

void connections_start(const ConnectionSetup *setup) {
  ASSERT_ON_LOOP();
  server = *setup;
}

guint connections_count(void) {
  ASSERT_ON_LOOP();
  return connections.length;
}

static void connection_enter(Connection *connection, ConnectionState next) {
  ASSERT_ON_LOOP();
  g_assert(kTransitions[connection->state][next]);
  if (connection->state == READING) g_string_free(connection->line, TRUE);
  connection->line = NULL;
  connection->owner = NULL;
  connection->waited_seconds = 0;
  connection->state = next;
}

static void on_closed(uv_handle_t *handle) {
  Connection *connection = handle->data;
  connection->open_handles--;
  if (connection->open_handles > 0) return;
  g_queue_unlink(&connections, &connection->link);
  g_free(connection);
  server.on_closed();
}

static void connection_close(Connection *connection) {
  if (connection->state == CLOSING) return;
  if (connection->state == BOUND) server.on_disconnect(connection->owner);
  connection_enter(connection, CLOSING);
  uv_close((uv_handle_t *)&connection->pipe, on_closed);
  uv_close((uv_handle_t *)&connection->timer, on_closed);
}

void connections_drop(void) {
  for (GList *link = connections.head; link; link = link->next) connection_close(link->data);
}

static void on_written(uv_write_t *write, int status) {
  PendingWrite *pending = (PendingWrite *)write;
  if (status < 0) connection_close(write->data);
  g_free(pending->text);
  g_free(pending);
}

void connection_send(Connection *connection, const json_t *event) {
  ASSERT_ON_LOOP();
  PendingWrite *pending = g_new0(PendingWrite, 1);
  pending->text = wire_dump(event);
  pending->write.data = connection;
  uv_buf_t parts[] = {uv_buf_init(pending->text, strlen(pending->text)), uv_buf_init("\n", 1)};
  int status = uv_write(&pending->write, (uv_stream_t *)&connection->pipe, parts, 2, on_written);
  if (status < 0) on_written(&pending->write, status);
}

static void on_flushed(uv_shutdown_t *shutdown, int status G_GNUC_UNUSED) {
  connection_close(shutdown->handle->data);
}

void connection_answer(Connection *connection, json_t *result) {
  connection_enter(connection, ANSWERED);
  wire_put(result, "event", "result");
  if (server.socket) wire_put(result, "socket", server.socket);
  connection_send(connection, result);
  if (uv_shutdown(&connection->shutdown, (uv_stream_t *)&connection->pipe, on_flushed) < 0)
    connection_close(connection);
}

json_t *connection_failure(const GError *error) {
  json_t *result = json_object();
  json_object_set_new(result, "error", fault_to_json(error));
  return result;
}

static void connection_refuse(Connection *connection, GError *error) {
  g_autoptr(json_t) result = connection_failure(error);
  g_error_free(error);
  connection_answer(connection, result);
}

void connection_bind(Connection *connection, void *owner) {
  connection_enter(connection, BOUND);
  connection->owner = owner;
}

static void connection_receive(Connection *connection, const char *bytes, size_t size) {
  const char *end = memchr(bytes, '\n', size);
  GString *line = g_string_append_len(connection->line, bytes, end ? end - bytes : (gssize)size);
  GError *error = NULL;
  if (line->len > WIRE_MAX_REQUEST) {
    fault_set(&error, FAULT_LIMIT, "Name a folder instead of its files, or send less input.",
              "the request is larger than the limit of %d MiB", WIRE_MAX_REQUEST >> 20);
  } else if (end) {
    g_autoptr(json_t) request = wire_load(line->str, line->len);
    if (request)
      server.on_request(connection, request, &error);
    else
      fault_set(&error, FAULT_USAGE, BAD_REQUEST_FIX,
                "the request is not a JSON object on one line");
  }
  if (error) connection_refuse(connection, error);
}

static void on_allocate(uv_handle_t *handle G_GNUC_UNUSED, size_t hint G_GNUC_UNUSED,
                        uv_buf_t *buffer) {
  static char block[1 << 16];
  *buffer = uv_buf_init(block, sizeof block);
}

// A client that only shut down its sending side still listens; the next event finds out its end.
static gboolean peer_still_listens(Connection *connection) {
  struct pollfd peer = {0};
  return uv_fileno((uv_handle_t *)&connection->pipe, &peer.fd) == 0 && poll(&peer, 1, 0) == 0;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  Connection *connection = stream->data;
  if (size == UV_EOF && peer_still_listens(connection)) {
    if (connection->state == READING) connection_receive(connection, "\n", 1);
  } else if (size < 0) {
    connection_close(connection);
  } else if (connection->state == READING) {
    connection_receive(connection, buffer->base, size);
  }
}

static void on_second(uv_timer_t *timer) {
  Connection *connection = timer->data;
  if (connection->state != BOUND) {
    connection->waited_seconds++;
    if (connection->waited_seconds > LIMIT_SILENCE_SECONDS) connection_close(connection);
  } else if (uv_stream_get_write_queue_size((uv_stream_t *)&connection->pipe) == 0) {
    g_autoptr(json_t) alive = wire_object("event", "alive", NULL);
    connection_send(connection, alive);
  }
}

static Connection *connection_new(uv_loop_t *loop) {
  ASSERT_ON_LOOP();
  Connection *connection = g_new0(Connection, 1);
  connection->state = READING;
  uv_pipe_init(loop, &connection->pipe, FALSE);
  uv_timer_init(loop, &connection->timer);
  connection->pipe.data = connection;
  connection->timer.data = connection;
  connection->link.data = connection;
  connection->open_handles = 2;
  connection->line = g_string_new(NULL);
  g_queue_push_tail_link(&connections, &connection->link);
  return connection;
}

static void connection_begin(Connection *connection, int status) {
  int fd = -1;
  if (status < 0 || uv_fileno((uv_handle_t *)&connection->pipe, &fd) < 0 ||
      !endpoint_peer_is_me(fd)) {
    if (fd >= 0) systemd_log(LOG_WARNING, "refused a connection from another user");
    connection_close(connection);
    return;
  }
  uv_timer_start(&connection->timer, on_second, 1000, 1000);
  if (connections.length <= LIMIT_CONNECTIONS) {
    uv_read_start((uv_stream_t *)&connection->pipe, on_allocate, on_read);
    return;
  }
  GError *error = NULL;
  fault_set(&error, FAULT_LIMIT, "Try again when some builds have finished.",
            "the daemon is at its limit of %d connections", LIMIT_CONNECTIONS);
  connection_refuse(connection, error);
}

void connection_accept(uv_stream_t *listener) {
  Connection *connection = connection_new(listener->loop);
  connection_begin(connection, uv_accept(listener, (uv_stream_t *)&connection->pipe));
}

void connection_adopt(uv_loop_t *loop, int fd) {
  Connection *connection = connection_new(loop);
  connection_begin(connection, uv_pipe_open(&connection->pipe, fd));
}
