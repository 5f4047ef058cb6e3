#include "daemon/status.h"

#include <unistd.h>

#include "build_id.h"
#include "daemon/children.h"
#include "daemon/idle_queue.h"
#include "daemon/loop_thread.h"

static struct {
  // Fixed before the first request.
  const char *scope;       // see endpoint_scope
  const char *socket;      // NULL for a private daemon
  gboolean under_systemd;  // the socket is systemd's
  gint64 started;          // monotonic microseconds
  // Atomic.
  int served;  // clients' requests that were started
  int active;  // those of them that still run
} self;

void status_start(const char *scope, const char *socket, gboolean under_systemd) {
  ASSERT_ON_LOOP();
  self.scope = scope;
  self.socket = socket;
  self.under_systemd = under_systemd;
  self.started = g_get_monotonic_time();
}

void status_request_started(void) {
  ASSERT_ON_LOOP();
  g_atomic_int_inc(&self.served);
  g_atomic_int_inc(&self.active);
}

void status_request_ended(void) {
  ASSERT_ON_LOOP();
  g_assert(status_active_requests() > 0);
  g_atomic_int_add(&self.active, -1);
}

int status_active_requests(void) { return g_atomic_int_get(&self.active); }

json_t *status_describe(void) {
  json_t *status = wire_object("version", OPKILN_VERSION, "build", OPKILN_BUILD_ID, "scope",
                               self.scope, "socket", self.socket, NULL);
  gint64 uptime = (g_get_monotonic_time() - self.started) / G_USEC_PER_SEC;
  json_object_set_new(status, "pid", json_integer(getpid()));
  json_object_set_new(status, "private", json_boolean(!self.socket));
  json_object_set_new(status, "systemd", json_boolean(self.under_systemd));
  json_object_set_new(status, "uptime", json_integer(uptime));
  json_object_set_new(status, "requests", json_integer(g_atomic_int_get(&self.served)));
  json_object_set_new(status, "active", json_integer(status_active_requests()));
  json_object_set_new(status, "background", json_integer(idle_queue_count()));
  children_describe(status);
  json_object_set_new(status, "running", json_true());
  return status;
}
