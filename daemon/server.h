// The daemon's life: listening, dispatch, idle-time work, and when to exit. Loop thread only,
// except where a prototype says otherwise.
#pragma once

#include "daemon/connection.h"

typedef struct {
  int fd;                // listening, or for a private daemon its one connection
  const char *socket;    // NULL for a private daemon
  gboolean owns_socket;  // FALSE where it is systemd's
  int idle_seconds;      // 0 for no idle exit
} ServerSetup;

// Serves until it is stopped or idle, and returns the exit status.
int server_run(const ServerSetup *setup);
// Answers a request or starts work on it. On failure the caller answers.
gboolean server_dispatch(Connection *connection, json_t *request, GError **error);
// Forgets a request whose thread has ended.
void server_request_ended(Services *services);
// Starts idle-time work, or exits, if the time for it has come.
void server_review(void);

// Any thread: queues an idle-time request, and takes it over.
void server_later(json_t *request);
// Any thread: what `opkiln status --json` prints.
json_t *server_status(void);
// Any thread: the socket's path, or NULL for a private daemon.
const char *server_socket(void);
