// Which nvcc to install. PyPI has one only for CUDA 13; conda-forge also has CUDA 12's.
#pragma once

#include "ops/toolchain/cuda_search.h"

// What an nvcc must make code for.
typedef struct {
  int driver;  // as in Gpus; 0 where there is none
  int oldest;  // the lowest compute capability to build for, as 70; 0 where none is known
} NvccNeeds;

// From --arch, else OPKILN_ARCH, else the visible GPUs.
NvccNeeds nvcc_needs(const Caller *caller);
// The fix that installs an nvcc for these needs and the search's framework.
char *nvcc_advice(const CudaSearch *search, NvccNeeds needs);
// The command that installs conda-forge's nvcc for a framework of CUDA's release `major`, where
// opkiln will find it. `prefix` is the Python's sys.prefix.
char *nvcc_advice_conda(const char *prefix, int major);
