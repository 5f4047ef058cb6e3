// Where the daemon listens, and whom it may serve.
#pragma once

#include "base/fault.h"

// A digest of what a client and its daemon must share: user, host, opkiln build, mount namespace
// and batch job.
char *endpoint_scope(void);
// The socket for this scope, in a folder that only this user can enter. NULL where there is none.
char *endpoint_path(void);
// The socket that the systemd user unit listens on, or NULL without a runtime folder.
char *endpoint_service_path(void);
// A connected descriptor, or -1 with errno set. EPERM says that the peer is another user.
int endpoint_connect(const char *path);
// Likewise, but gives up with EAGAIN after this long.
int endpoint_connect_within(const char *path, int milliseconds);
// A listening descriptor, or -1 with errno set. EADDRINUSE says that a daemon answers there.
int endpoint_listen(const char *path);
// Whether the other end of a socket runs as this user.
gboolean endpoint_peer_is_me(int fd);
// The path of a program installed beside the running one.
char *endpoint_sibling(const char *name);
// Closes every descriptor from `first` up.
void endpoint_close_from(int first);
