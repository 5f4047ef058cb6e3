// Requests that wait until the daemon has no client, such as precompiling a header. One of them
// runs at a time. Loop thread only, except where a prototype says otherwise.
#pragma once

#include "base/wire.h"

// Any thread: queues a request's body, and takes it over. It is dropped if the queue is full or
// closed, or if an equal one is waiting or running.
void idle_queue_add(json_t *body);
// The next body, which counts as running until idle_queue_finish; NULL if none waits or one runs.
json_t *idle_queue_take(void);
// Frees the body that idle_queue_take returned.
void idle_queue_finish(void);
// Drops the waiting requests, and all that are added later.
void idle_queue_close(void);
// Any thread: how many are waiting or running.
int idle_queue_count(void);
