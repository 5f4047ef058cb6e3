// Where `opkiln run` puts its compiler shims, and the way back to what they stand for.
#pragma once

#include "base/text.h"

// The variable that names the folder of the shims on PATH. Its parent looks like a CUDA toolkit.
#define SHIMS_VARIABLE "OPKILN_STAND_INS"
// While this variable is set, a shim passes every call on. The real compilers run with it.
#define SHIMS_OFF_VARIABLE "OPKILN_SHIMS_OFF"
// This variable is set where the nvcc on PATH cannot be run.
#define SHIMS_NO_NVCC_VARIABLE "OPKILN_BROKEN_NVCC"
// The variable that names the folder in which `opkiln init -- COMMAND` collects libraries.
#define SHIMS_RECORDS_VARIABLE "OPKILN_RECORDS"
// The variables that name a toolkit. Each one's earlier value is kept under SHIMS_OUTER + its name.
#define SHIMS_TOOLKIT_VARIABLES "CUDA_HOME CUDA_PATH"
#define SHIMS_OUTER "OPKILN_OUTER_"
// The variables that name a compiler.
#define SHIMS_COMPILER_VARIABLES "CC CXX GCC GXX NVCC CUDACXX CUDAHOSTCXX"
// The shim of the compiler at an absolute PATH is at FOLDER + SHIMS_MARK + PATH.
#define SHIMS_MARK "/opkiln-shim-of"

// Whether a program's name is a C, C++ or CUDA compiler's, with any target and version: "cc",
// "g++-12", "x86_64-conda-linux-gnu-c++".
gboolean shim_paths_is_compiler(const char *name);
// The path after SHIMS_MARK, inside `path` itself; NULL where it has no such mark.
const char *shim_paths_real(const char *path);
// A copy of an environment in which no compiler's or toolkit's variable leads to a shim.
char **shim_paths_restore(char **env);
