// The overloads that cuda_runtime.h keeps for nvcc: those that take a kernel or a variable itself.
// A precompiled header may have read it already, so it is read again, in a namespace of its own.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <utility>

// These two guard the device functions' declarations, which only nvcc can read.
#pragma push_macro("__COMMON_FUNCTIONS_H__")
#pragma push_macro("__DEVICE_FUNCTIONS_H__")
#undef __COMMON_FUNCTIONS_H__
#undef __DEVICE_FUNCTIONS_H__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#undef __CUDA_RUNTIME_H__
#define __CUDACC__
namespace opkiln_runtime {
#include <cuda_runtime.h>
}
#undef __CUDACC__
#pragma pop_macro("__COMMON_FUNCTIONS_H__")
#pragma pop_macro("__DEVICE_FUNCTIONS_H__")

// The deleted function gives the name a meaning in a release that has no such overload.
#define OPKILN_EXPORT(name)            \
  namespace opkiln_runtime {           \
  void name(struct Absent &) = delete; \
  }                                    \
  using opkiln_runtime::name
OPKILN_EXPORT(cudaFuncGetAttributes);
OPKILN_EXPORT(cudaFuncGetName);
OPKILN_EXPORT(cudaFuncSetAttribute);
OPKILN_EXPORT(cudaFuncSetCacheConfig);
OPKILN_EXPORT(cudaFuncSetSharedMemConfig);
OPKILN_EXPORT(cudaGetKernel);
OPKILN_EXPORT(cudaGetSymbolAddress);
OPKILN_EXPORT(cudaGetSymbolSize);
OPKILN_EXPORT(cudaGraphAddMemcpyNodeFromSymbol);
OPKILN_EXPORT(cudaGraphAddMemcpyNodeToSymbol);
OPKILN_EXPORT(cudaGraphExecMemcpyNodeSetParamsFromSymbol);
OPKILN_EXPORT(cudaGraphExecMemcpyNodeSetParamsToSymbol);
OPKILN_EXPORT(cudaGraphExecUpdate);
OPKILN_EXPORT(cudaGraphMemcpyNodeSetParamsFromSymbol);
OPKILN_EXPORT(cudaGraphMemcpyNodeSetParamsToSymbol);
OPKILN_EXPORT(cudaLibraryGetGlobal);
OPKILN_EXPORT(cudaLibraryGetManaged);
OPKILN_EXPORT(cudaLibraryGetUnifiedFunction);
OPKILN_EXPORT(cudaMemcpyFromSymbol);
OPKILN_EXPORT(cudaMemcpyFromSymbolAsync);
OPKILN_EXPORT(cudaMemcpyToSymbol);
OPKILN_EXPORT(cudaMemcpyToSymbolAsync);
OPKILN_EXPORT(cudaUserObjectCreate);
#undef OPKILN_EXPORT
