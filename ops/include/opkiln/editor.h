// Has clangd read a CUDA file, with any release of clang and of CUDA. `opkiln show
// compile-commands` puts it ahead of every other header, and no build includes it.
#pragma once

#pragma clang system_header

// clang before 15 describes the texture references that CUDA 12 removed.
#if __clang_major__ < 15
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
#endif

// Thrust puts its attributes where only nvcc takes them.
#define CCCL_IGNORE_DEPRECATED_API

#include <__clang_cuda_runtime_wrapper.h>

// libstdc++ has an attribute of the name of CUDA's macro.
#pragma push_macro("__noinline__")
#undef __noinline__
#include <memory>
#pragma pop_macro("__noinline__")

// A launch calls this where clang has found no toolkit.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
