// One client's socket: a request comes in, and events go out. Loop thread only.
#pragma once

#include <uv.h>

#include "base/fault.h"

typedef struct Connection Connection;

// What connections need from the server that accepts them.
typedef struct {
  const char *socket;  // the path that every result names; NULL for a private daemon
  // A request has arrived. It must call connection_answer or connection_bind, or else set `error`.
  gboolean (*on_request)(Connection *connection, json_t *request, GError **error);
  // A bound connection is closing unanswered, and must not be used again.
  void (*on_disconnect)(void *owner);
  // A connection is gone, and connections_count no longer counts it.
  void (*on_closed)(void);
} ConnectionSetup;

// Once, before the first connection.
void connections_start(const ConnectionSetup *setup);
// How many are open.
guint connections_count(void);
// Closes every one without a result, which makes the clients try again elsewhere.
void connections_drop(void);

// Takes the next client of `listener`.
void connection_accept(uv_stream_t *listener);
// The same for a descriptor that is connected already.
void connection_adopt(uv_loop_t *loop, int fd);
// Says that `owner` will answer later. It is passed to on_disconnect if the client goes away.
void connection_bind(Connection *connection, void *owner);
// Sends an event before the result.
void connection_send(Connection *connection, const json_t *event);
// Sends the result and closes; `connection` must not be used again.
void connection_answer(Connection *connection, json_t *result);
// The members of the result for an error. Any thread.
json_t *connection_failure(const GError *error);
