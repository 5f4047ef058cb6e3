// The three stable protocols of systemd that a service needs: activation, readiness, the journal.
#pragma once

#include <glib.h>
#include <syslog.h>

// The listening descriptor that systemd passed, or -1.
int systemd_socket(void);
// Sends a state such as "READY=1", where a service manager listens.
void systemd_notify(const char *state);
// Writes one line to standard error, with its LOG_* priority where that leads to the journal.
void systemd_log(int priority, const char *format, ...) G_GNUC_PRINTF(2, 3);
