// Takes the place of the host libraries' headers that also bring CUDA's narrow floats.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda_libraries.h"
