// Runs a function over items on threads, each of which mostly waits for a child process.
#pragma once

#include "ops/services.h"

typedef json_t *(*ParallelFunction)(void *item, void *shared, GError **error);

// The results in the items' order, or the earliest item's error. After a failure no more are begun.
json_t *parallel_map(Services *services, const GPtrArray *items, ParallelFunction function,
                     void *shared, GError **error);
