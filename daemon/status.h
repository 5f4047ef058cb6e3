// What the daemon reports about itself, and the count of its clients' requests.
#pragma once

#include "base/wire.h"

// Loop thread, once. The strings must outlive the daemon; `socket` is NULL for a private one.
void status_start(const char *scope, const char *socket, gboolean under_systemd);
// Loop thread: counts the start and the end of a client's request.
void status_request_started(void);
void status_request_ended(void);
// Any thread: how many clients' requests are running.
int status_active_requests(void);
// Any thread: what `opkiln status --json` prints.
json_t *status_describe(void);
