// The caller's TensorFlow, and the toolchain that suits it. Each part is found on first use, and
// belongs to the Environment. A function returns NULL where its part is absent; `error` may be
// NULL. Several threads may ask at once.
#pragma once

#include "ops/tensorflow/installation.h"
#include "ops/toolchain/compiler.h"
#include "ops/toolchain/cuda.h"
#include "ops/toolchain/device_compiler.h"
#include "ops/toolchain/gpus.h"

typedef struct Environment Environment;

Environment *environment_new(const Caller *caller);
void environment_free(Environment *environment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, environment_free)

const Python *environment_python(Environment *environment, GError **error);
const TensorFlow *environment_tensorflow(Environment *environment, GError **error);
const Gpus *environment_gpus(Environment *environment, GError **error);
const Compiler *environment_compiler(Environment *environment, CompilerFamily family,
                                     GError **error);
const Cuda *environment_cuda(Environment *environment, GError **error);
const DeviceCompiler *environment_device_compiler(Environment *environment, DeviceTool tool,
                                                  GError **error);

// The candidates that the latest searches rejected, each as "candidate: why".
typedef struct {
  Strings *compilers[FAMILY_CLANG + 1];  // by CompilerFamily
  Strings *cuda;
  Strings *device_compilers[DEVICE_NVCC + 1];  // by DeviceTool
} Rejections;

const Rejections *environment_rejections(const Environment *environment);
