// CUDA's headers, and the folders of its libraries.
#pragma once

#include "ops/toolchain/cuda_search.h"

typedef struct {
  Strings *includes;
  Strings *library_dirs;
  int version;           // as CUDART_VERSION: 12090
  char *where;           // the CudaPlace that has them; NULL where none does
  Strings *passed_over;  // a line for each place that was rejected
} Cuda;
SCHEMA_DECLARE(Cuda, cuda)

// `rejected` gets those lines, also on failure.
Cuda *cuda_find(const Caller *caller, const CudaSearch *search, Strings *rejected, GError **error);
// A text that differs where the set of headers does, wherever they are. `cuda` may be NULL.
char *cuda_identity(const Cuda *cuda);
