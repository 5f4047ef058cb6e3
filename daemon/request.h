// One request at work on a thread of its own. `ops` knows it as Services.
#pragma once

#include <pthread.h>

#include "daemon/connection.h"
#include "daemon/services.h"

struct Services {
  // Fixed before the thread starts.
  json_t *request;
  const char *cwd;
  char **env;
  gboolean idle;  // came from services_later
  gint64 started;
  // Atomic.
  int cancelled;
  int ran_child;
  // Under a lock of request.c.
  char *latest_file;
  // The loop thread's.
  pthread_t thread;
  Connection *connection;  // NULL once the client is answered or gone
};

// Whether a request's members have the types that docs/protocol.md gives.
gboolean request_check(const json_t *request, GError **error);
// Loop thread: starts work on a checked request. `connection` is NULL for idle-time work.
// server_request_ended is called when its thread has ended.
Services *request_start(json_t *request, Connection *connection, GError **error);
// Loop thread: detaches the client, kills the children, and makes further steps fail.
void request_cancel(Services *services);

// Any thread: sends an event to the client, and takes it over.
void request_send(Services *services, json_t *event);
// Any thread: sends a progress event, unless `file` is NULL.
void request_progress(Services *services, const char *file, const char *step, const char *state);
// Any thread: the file of the last progress event, or NULL.
char *request_latest_file(Services *services);
// Sets the error of a cancelled request and returns FALSE.
gboolean request_fail_cancelled(GError **error);
