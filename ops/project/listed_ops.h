// An opkiln.ini names a library's sources, and not its ops.
#pragma once

#include "ops/project/library.h"
#include "ops/tensorflow/environment.h"

// Fills in the library's `op_sources`, from a skim of each source with its own flags.
void listed_ops_read(const TensorFlow *tensorflow, ProjectLibrary *library);
