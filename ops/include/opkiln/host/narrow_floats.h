// What host code gets from mma.h and from cub's headers, which a host compiler cannot read.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
