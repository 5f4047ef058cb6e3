// Asks opkiln-worker what the daemon must not find out in its own process.
#pragma once

#include "ops/caller.h"

// Runs `opkiln-worker VERB [ARGUMENT]` and reads what it prints. The struct must have a text field
// `problem`, which says so where the worker printed nothing.
void *worker_ask(const Caller *caller, const char *verb, const char *argument, const Schema *schema,
                 GError **error);
