// What the user sees: progress and notes on standard error, the result on standard output.
#pragma once

#include "base/fault.h"

// A Listener that shows progress and notes: live on a terminal, plain lines elsewhere.
void display_event(const json_t *event, void *unused);
// Shows a result event and returns the exit status.
int display_result(const json_t *result, gboolean json);
// Shows an error of the client's own and returns the exit status.
int display_error(const GError *error, gboolean json);
// Tells this process's descendants where its standard error leads.
void display_export_terminal(void);
// Sends progress there from now on, if this process's own standard error leads elsewhere.
void display_find_outer_terminal(void);
