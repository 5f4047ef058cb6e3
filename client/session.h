// One request from the client's side: finding a daemon, and trying again until one answers.
#pragma once

#include "base/fault.h"

// Gets each event before the result.
typedef void (*Listener)(const json_t *event, void *data);

// Completes `request` with this process's facts and returns its result event. Fails only where no
// daemon, shared or private, gives one. `status` and `stop` start none.
json_t *session_ask(json_t *request, Listener listener, void *data, GError **error);
// Waits for a private daemon to finish its uploads.
void session_finish(void);
// OPKILN_PYTHON, else the interpreter of the environment that opkiln is installed in, else
// "python3".
char *session_default_python(void);
