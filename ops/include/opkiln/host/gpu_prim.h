// What host code gets from TensorFlow's gpu_prim.h, which is cub under another name.
#pragma once

#include <opkiln/host/cub.h>

namespace gpuprim = ::cub;
