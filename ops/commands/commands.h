// The requests that `ops` answers: the daemon's way in. docs/protocol.md lists them.
#pragma once

#include "ops/services.h"
#include "ops/storage.h"

// Whether `name`, which may be NULL, is a command that `ops` answers.
gboolean commands_exist(const char *name);
// Fails where a member of the request has the wrong type.
gboolean commands_check_types(const json_t *request, GError **error);
// Answers a request for such a command, on the calling thread, with the members of its result
// event.
json_t *commands_run(Services *services, Storage *storage, const json_t *request, GError **error);
// The request that precompiles a header with `flags`, for the caller who sent `request`.
json_t *commands_precompile_request(const json_t *request, const char *family,
                                    const Strings *flags);
