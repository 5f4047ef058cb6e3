// Starting daemons. Each gets a session of its own and none of the client's descriptors.
#pragma once

#include <glib.h>
#include <sys/types.h>

// A connection to the daemon at `path`, which is started if nothing listens there; or -1.
int launch_shared(const char *path);
// A connection to a new daemon that serves only this one, and is a child of this process; or -1.
int launch_private(pid_t *pid);
// Whether the daemon and its worker are installed, and the daemon can be run.
gboolean launch_is_possible(void);
