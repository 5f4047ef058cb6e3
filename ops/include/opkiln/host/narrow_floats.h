// What host code gets from mma.h and from cub's headers, which a host compiler cannot read.
#pragma once

#if __has_include(<cuda_bf16.h>)
#include <cuda_bf16.h>
#endif
#include <cuda_fp16.h>
