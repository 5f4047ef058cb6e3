#include "ops/tensorflow/framework.h"

#include "ops/tensorflow/bridges.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/registration.h"

// The caller's TensorFlow or CUDA serves in place of a project's copy of these.
static const LibraryCopy kLibraryCopies[] = {
    {"tensorflow/", "tensorflow/core/framework/op.h"},
    {"third_party/eigen3/", "third_party/eigen3/Eigen/Core"},
    {"third_party/eigen3/unsupported/", "third_party/eigen3/unsupported/Eigen/CXX11/Tensor"},
    {"Eigen/", "Eigen/Core"},
    {"unsupported/Eigen/", "Eigen/Core"},
    {"absl/", "absl/base/config.h"},
    {"google/protobuf/", "google/protobuf/message.h"},
    {"cuda/include/", "cuda/include/cuda_runtime_api.h"},
    {"third_party/gpus/", "third_party/gpus/cuda/include/cuda_runtime_api.h"},
    {"cub/", "cub/cub.cuh"},
    {"thrust/", "thrust/version.h"},
    {NULL},
};

#define DEVICE_HEADERS                                                               \
  "gpu_kernel_helper.h gpu_device_functions.h gpu_launch_config.h gpu_cuda_alias.h " \
  "cuda_kernel_helper.h cuda_device_functions.h cuda_launch_config.h"

Framework tensorflow_framework(const char *include, const Strings *features, gboolean gpu) {
  return (Framework){
      .include = include,
      .features = features,
      .gpu = gpu,
      .headers = TENSORFLOW_HEADERS,
      .main_header = "tensorflow/core/framework/op_kernel.h",
      .c_headers = "tensorflow/c/* xla/tsl/c/* tsl/c/*",
      .tree_prefix = "tensorflow/",
      .device_headers = DEVICE_HEADERS,
      .device_folder = "tensorflow/core/util/",
      .cuda_only =
          "gpu_kernel_helper.h gpu_device_functions.h cuda_kernel_helper.h cuda_device_functions.h",
      .host_part = "opkiln/host/gpu_helpers.h",
      .copies = kLibraryCopies,
      .gpu_macro = TENSORFLOW_GPU_MACRO,
      .undefined_macros = "TENSORFLOW_USE_ROCM TENSORFLOW_USE_SYCL PLATFORM_GOOGLE",
      .device_macros = "EIGEN_DEVICE_FUNC",
      .bridge_header = bridges_rename_header,
      .bridge_tokens = bridges_apply,
      .registers_gpu_kernel = registration_is_of_gpu_kernel,
  };
}
