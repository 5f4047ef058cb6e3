// The driver's header is long, so it is read only if the view names something of it.
#pragma once

#ifdef OPKILN_USE_DRIVER
#include_next <cuda.h>
#elif !defined(CUDA_VERSION)
#define CUDA_VERSION OPKILN_CUDA_VERSION
#endif
