// What TensorFlow and its Eigen removed and no bridge restores, with what to use instead.
#pragma once

#include "ops/tensorflow/installation.h"

// The fix for a compiler's `message`, in which `name` is the name or header that it did not find,
// or NULL. Gives NULL where no row fits, and for no TensorFlow or one that may well have the name.
char *removed_advice(const TensorFlow *tensorflow, const char *name, const char *message);
