// What host code gets from cub's headers for a thread, a warp or a block.
#pragma once

#include <opkiln/host/algorithms.h>
#include <opkiln/host/narrow_floats.h>
