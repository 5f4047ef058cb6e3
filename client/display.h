// What the user sees: progress and notes on standard error, the result on standard output.
#pragma once

#include "base/fault.h"

#define QUIET_VARIABLE "OPKILN_QUIET"

// Follows the request's `verbose`, else its `quiet` or QUIET_VARIABLE.
void display_set_verbosity(const json_t *request);
// A Listener that shows each note once, and progress: each step on a terminal or under -v, and
// otherwise a line at the start and at the end of each library.
void display_event(const json_t *event, void *unused);
// Shows a result event and returns the exit status.
int display_result(const json_t *result, gboolean json);
// Shows an error of the client's own and returns the exit status.
int display_error(const GError *error, gboolean json);
// Tells this process's descendants where its standard error leads.
void display_export_terminal(void);
// Sends progress there from now on, if this process's own standard error leads elsewhere.
void display_find_outer_terminal(void);
