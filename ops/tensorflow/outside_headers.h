// The headers that TensorFlow's own include and its package lacks, such as LLVM's. Compilers read
// only copies of the user's files, so they must be told which -I folders supply these.
#pragma once

#include "ops/source/skim.h"
#include "ops/tensorflow/installation.h"

// Those of `folders` that hold such a header for one of the skim's headers, under any #if.
Strings *outside_headers_folders(const Caller *caller, const TensorFlow *tensorflow,
                                 Snapshot *snapshot, const Skim *skim, const Strings *folders,
                                 GError **error);
