// Runs a function over items on threads, each of which mostly waits for a child process.
#pragma once

#include "ops/services.h"

// Returns its result, or NULL with an error.
typedef void *(*ParallelFunction)(void *item, void *shared, GError **error);

// The results in the items' order, in an array that frees them with `free_result`; or the earliest
// item's error. After a failure no more are begun.
GPtrArray *parallel_map(Services *services, const GPtrArray *items, ParallelFunction function,
                        void *shared, GDestroyNotify free_result, GError **error);
