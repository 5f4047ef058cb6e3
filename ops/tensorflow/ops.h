// What a skim says of the ops and kernels in a source.
#pragma once

#include "ops/source/skim.h"

// The ops that it surely registers.
Strings *ops_registered(const Skim *skim);
// Whether it includes a header that only an op or its kernel has use for.
gboolean ops_includes_api(const Skim *skim);
gboolean ops_registers_kernels(const Skim *skim);
// Whether it names a device on which a kernel runs without a GPU.
gboolean ops_has_cpu_kernels(const Skim *skim);
gboolean ops_has_gpu_kernels(const Skim *skim);
// Whether a CUDA file holds something that a build for the CPU needs.
gboolean ops_matters_on_cpu(const Skim *skim);
// Whether it includes one of TensorFlow's headers, and names something that may register.
gboolean ops_may_register(const Skim *skim);
