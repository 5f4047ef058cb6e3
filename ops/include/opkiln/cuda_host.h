// What nvcc gives the host code of a CUDA file without being asked, for a compiler that is not
// nvcc.
#pragma once

// For cuda/std/detail/__config.
#define OPKILN_HOST_VIEW

#include <assert.h>
#include <ctype.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <limits.h>
#include <math.h>
#include <opkiln/host/device_only.h>
#include <opkiln/host/maths.h>
#include <opkiln/host/runtime_overloads.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

// Only a CUDA compiler can read the headers of these. ops/tensorflow/stand_ins.c lists them too.
namespace cooperative_groups {}
namespace cub {}
namespace nvcuda {
namespace experimental {}
namespace wmma {}
}  // namespace nvcuda
