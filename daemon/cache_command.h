// `opkiln cache`.
#pragma once

#include "daemon/storage.h"

// A request's thread: runs the verb that is first in the request's "arguments", and returns the
// members of the result.
json_t *cache_command_run(Storage *storage, GError **error);
