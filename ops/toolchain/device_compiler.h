// NVRTC and nvcc.
#pragma once

#include "ops/toolchain/cuda_search.h"

typedef enum { DEVICE_NONE, DEVICE_NVRTC, DEVICE_NVCC } DeviceTool;
extern const char *const kDeviceToolNames[];

typedef struct {
  char *path;            // NULL where none was found
  int major, minor;      // its CUDA release
  GArray *archs;         // int: what it compiles for, as 90
  char *identity;        // a digest of the library or program
  Strings *includes;     // the headers that came with it; may be empty
  char *where;           // the CudaPlace that has it
  char *problem;         // why a candidate cannot be used; NULL in what is found
  Strings *passed_over;  // a line for each candidate that was rejected
} DeviceCompiler;
SCHEMA_DECLARE(DeviceCompiler, device_compiler)

// The first one of the search's major release, or else the first whose code `driver` runs (see
// Gpus). An nvcc must also know the oldest GPU to build for. `rejected` gets the lines of
// `passed_over`, also on failure.
DeviceCompiler *device_compiler_find(const Caller *caller, DeviceTool tool,
                                     const CudaSearch *search, int driver, Strings *rejected,
                                     GError **error);
// Whether its release is at least `major`.`minor`.
gboolean device_compiler_is_at_least(const DeviceCompiler *compiler, int major, int minor);
