// The daemon's side of ops/storage.h.
#pragma once

#include <uv.h>

#include "ops/caller.h"

// Readies transfers on `loop`, without keeping it alive. Once, on the loop's thread.
gboolean storage_start(uv_loop_t *loop);
// Whether uploads are still in flight. Any thread.
gboolean storage_busy(void);
// Abandons any transfers and closes the loop's handles. On the loop's thread.
void storage_stop(void);

// The cache as one request's environment names it. `services` and `env` must outlive it.
Storage *storage_open(Services *services, char **env, const char *cwd, GError **error);
// Removes the request's staging folders, and evicts if it took the cache past its cap. It blocks,
// so it is for the request's thread.
void storage_close(Storage *storage);

// `opkiln cache`, with the verb first in the request's "arguments".
json_t *command_cache(Storage *storage, const json_t *request, GError **error);
