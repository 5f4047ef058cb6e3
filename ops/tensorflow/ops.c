#include "ops/tensorflow/ops.h"
#include "ops/tensorflow/registration.h"

Strings *ops_registered(const Skim *skim) {
  return skim_string_arguments(skim, "REGISTER_OP", TRUE);
}

gboolean ops_includes_api(const Skim *skim) {
  return skim_includes(skim, "tensorflow/core/* tensorflow/c/kernels.h tensorflow/c/ops.h");
}

gboolean ops_may_register(const Skim *skim) {
  return skim->uses_framework &&
         skim_find(skim, "REGISTER* " OP_MACROS " " KERNEL_MACROS) != TOKEN_NONE;
}

gboolean ops_registers_kernels(const Skim *skim) {
  return skim->uses_framework && skim_find(skim, "REGISTER_KERNEL_BUILDER") != TOKEN_NONE;
}

gboolean ops_has_cpu_kernels(const Skim *skim) {
  return skim_find(skim, "DEVICE_CPU DEVICE_DEFAULT") != TOKEN_NONE;
}

gboolean ops_has_gpu_kernels(const Skim *skim) {
  return skim_find(skim, "DEVICE_GPU") != TOKEN_NONE;
}

gboolean ops_matters_on_cpu(const Skim *skim) {
  return skim_find(skim, "REGISTER_OP DEVICE_CPU") != TOKEN_NONE;
}
