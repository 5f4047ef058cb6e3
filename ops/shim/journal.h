// Remembers in the cache how the real compilers made each object, so that the link of an op library
// can take the source in the object's place. The objects themselves stay as they are.
#pragma once

#include "ops/caller.h"
#include "ops/shim/deferred.h"
#include "ops/source/skim.h"

// A digest of a source with the user's headers.
char *journal_fingerprint(const Skim *skim);
// Notes that the file `object` was made as described. An `unfit` one, which nvcc made or whose ABI
// the script chose, may not suit the caller's TensorFlow and GPU. A failure only forgets it.
void journal_remember(const Caller *caller, const char *object, const DeferredObject *description,
                      const char *fingerprint, gboolean unfit);
// The description of the object with these bytes, if it is known and its source is as it was then;
// else NULL. Without `any`, only that of an unfit one.
DeferredObject *journal_recall(const Caller *caller, const char *bytes, size_t size, gboolean any);
