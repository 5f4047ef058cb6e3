// One client's socket: a request comes in, and events go out. Loop thread only.
#pragma once

#include <uv.h>

#include "ops/services.h"

typedef struct Connection Connection;

// Takes the next client of `listener`. Its request goes to server_dispatch.
void connection_accept(uv_stream_t *listener);
// The same for a descriptor that is connected already.
void connection_adopt(uv_loop_t *loop, int fd);
// Ties a connection to the request that is cancelled if the client goes away.
void connection_bind(Connection *connection, Services *services);
void connection_send(Connection *connection, const json_t *event);
// Sends the result and closes; `connection` must not be used again.
void connection_answer(Connection *connection, json_t *result);
// The members of the result for an error. Any thread.
json_t *connection_failure(const GError *error);
// How many are open.
guint connections_count(void);
// Closes every one without a result, which makes the clients try again elsewhere.
void connections_drop(void);
