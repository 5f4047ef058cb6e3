// Makes real objects of deferred ones that turn out not to be for a TensorFlow op library.
#pragma once

#include "ops/caller.h"

// Has the real compiler make the object that a gathered record stands for, in its place.
gboolean replay_record(const Caller *caller, const json_t *record, GError **error);
