// Makes real objects of deferred ones that turn out not to be for a TensorFlow op library.
#pragma once

#include "ops/caller.h"
#include "ops/shim/deferred.h"

// Has the real compiler make the object that a gathered one stands for, in its place.
gboolean replay_object(const Caller *caller, const DeferredObject *deferred, GError **error);
