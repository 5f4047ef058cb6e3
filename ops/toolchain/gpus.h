// The GPU driver, and the GPUs that it shows the caller.
#pragma once

#include "ops/caller.h"

#define DRIVER_SONAME "libcuda.so.1"

typedef struct {
  char *name;
  int arch;  // the compute capability, as 90
} Gpu;
SCHEMA_DECLARE(Gpu, gpu)

// As `opkiln-worker gpu` prints it.
typedef struct {
  int driver;        // the newest CUDA that it runs, as 12090; 0 where there is no driver
  GPtrArray *gpus;   // Gpu
  char *problem;     // why there are none, or NULL
  gboolean settled;  // asking again would give the same answer
} Gpus;
SCHEMA_DECLARE(Gpus, gpus)

Gpus *gpus_find(const Caller *caller, GError **error);
// Whether a symbol is one of the driver's, by its name.
gboolean gpus_is_driver_symbol(const char *symbol);
// Likewise for the CUDA runtime.
gboolean gpus_is_runtime_symbol(const char *symbol);
