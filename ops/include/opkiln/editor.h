// Has clangd read a CUDA file. `opkiln show compile-commands` names it, and no build includes it.
//
// clang parses the launches. Every function is for both sides, so a kernel may call the host's
// declarations of the GPU's built-in functions.
#pragma once

#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <opkiln/cuda_host.h>

#pragma clang force_cuda_host_device begin

#undef __global__
#define __global__ __attribute__((global))

// Which of the two a launch calls depends on the CUDA that clang finds.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
