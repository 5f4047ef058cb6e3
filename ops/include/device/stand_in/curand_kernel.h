// curand_kernel.h, if the view names something of it.
#pragma once

#ifdef OPKILN_USE_CURAND
#include "libcudacxx.h"

#include <curand_kernel.h>
#endif
