// The requests that `ops` answers. Each returns the members of its result event, or NULL with an
// error; docs/protocol.md lists them.
#pragma once

#include "ops/caller.h"

typedef json_t *(*Command)(const Caller *caller, GError **error);

#define PROTOCOL_FIX "Send a request as docs/protocol.md describes it."

// Whether `name`, which may be NULL, is a command that `ops` answers.
gboolean commands_exist(const char *name);
// Fails where a member of the request has the wrong type.
gboolean commands_check_types(const json_t *request, GError **error);
// Answers a request for such a command, on the calling thread.
json_t *commands_run(Services *services, Storage *storage, const json_t *request, GError **error);
// The request that precompiles a header with `flags`, for the caller who sent `request`.
json_t *commands_precompile_request(const json_t *request, const char *family,
                                    const Strings *flags);

json_t *command_build(const Caller *caller, GError **error);
json_t *command_warm(const Caller *caller, GError **error);
json_t *command_why(const Caller *caller, GError **error);
json_t *command_init(const Caller *caller, GError **error);
json_t *command_locate(const Caller *caller, GError **error);
json_t *command_compiler(const Caller *caller, GError **error);
json_t *command_explain(const Caller *caller, GError **error);
json_t *command_doctor(const Caller *caller, GError **error);
