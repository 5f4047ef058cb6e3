// thrust/complex.h. NVRTC refuses a function that is marked for the host alone, so its few such
// functions lose the mark. They are templates, and nvcc lets no kernel call them.
#pragma once

#include "libcudacxx.h"
#include "std_for_libraries.h"

// clang-format off
#include <thrust/detail/config.h>
#undef _CCCL_HOST
#define _CCCL_HOST
#include <thrust/complex.h>
// clang-format on
