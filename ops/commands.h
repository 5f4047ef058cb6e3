// The requests that `ops` answers. Each returns the members of its result event, or NULL with an
// error; docs/protocol.md lists them.
#pragma once

#include "ops/caller.h"

typedef json_t *(*Command)(const Caller *caller, GError **error);

// The handler for a request's "command", or NULL.
Command commands_find(const char *name);

json_t *command_build(const Caller *caller, GError **error);
json_t *command_warm(const Caller *caller, GError **error);
json_t *command_why(const Caller *caller, GError **error);
json_t *command_init(const Caller *caller, GError **error);
json_t *command_locate(const Caller *caller, GError **error);
json_t *command_compiler(const Caller *caller, GError **error);
json_t *command_explain(const Caller *caller, GError **error);
json_t *command_doctor(const Caller *caller, GError **error);
