// The daemon's life cycle: listening, dispatch, when to start idle-time work, and when to exit.
#pragma once

#include <glib.h>

typedef struct {
  int fd;                // listening, or for a private daemon its one connection
  const char *socket;    // NULL for a private daemon
  gboolean owns_socket;  // FALSE where it is systemd's
  int idle_seconds;      // 0 for no idle exit
} ServerSetup;

// Makes the calling thread the loop thread, serves until the daemon is stopped or idle, and returns
// the exit status.
int server_run(const ServerSetup *setup);
