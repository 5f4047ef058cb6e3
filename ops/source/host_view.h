// A unit as the host compiler, or nvcc, gets it.
#pragma once

#include "ops/source/skeleton.h"

typedef enum {
  HOST_FOR_GPU,   // kernels become launch stubs
  HOST_FOR_CPU,   // likewise, and GPU kernels are not registered
  HOST_FOR_NVCC,  // CUDA stays as it is
} HostMode;

// Fails with FAULT_WANTS_NVCC where the unit holds what only nvcc can take.
char *host_view_render(const Skeleton *skeleton, HostMode mode, GError **error);
