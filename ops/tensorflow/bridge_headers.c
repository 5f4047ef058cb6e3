// The headers that moved, and those that builds read as patched copies.
#include "ops/tensorflow/bridge_table.h"

#define XLA "tensorflow/compiler/xla/"
#define MOVED "the header moved"
#define WHOLE_EXECUTOR CORE "platform/stream_executor.h"
#define MERGED "StreamExecutor no longer has a header of its own for this"
// A header of StreamExecutor's, in each folder that it has had.
#define EXECUTOR(old, now)                                                                       \
  {"tensorflow/stream_executor/" old, now, MERGED}, {XLA "stream_executor/" old, now, MERGED}, { \
    "xla/stream_executor/" old, now, MERGED                                                      \
  }
#define CXX11 "unsupported/Eigen/CXX11/"
#define INNER "Eigen's inner headers moved, and its module includes them"
#define EIGEN_INNER(module)                                                           \
  {CXX11 "src/" module "/", CXX11 module, INNER, .whole = TRUE}, {                    \
    "third_party/eigen3/" CXX11 "src/" module "/", CXX11 module, INNER, .whole = TRUE \
  }

const HeaderBridge kHeaderBridges[] = {
    {"third_party/eigen3/", "", "TensorFlow dropped its third_party/eigen3 wrappers"},
    {"third_party/eigen3/unsupported/Eigen/CXX11/FixedPoint",
     "xla/tsl/framework/fixedpoint/FixedPoint.h", MOVED, .whole = TRUE},
    EIGEN_INNER("Tensor"),
    EIGEN_INNER("ThreadPool"),
    EIGEN_INNER("TensorSymmetry"),
    {"third_party/eigen3/" CXX11 "src/FixedPoint/", "xla/tsl/framework/fixedpoint/FixedPoint.h",
     MOVED, .whole = TRUE},
    {"external/eigen_archive/", "", "Eigen's headers are at the top of the include folder"},
    {"third_party/absl/", "absl/", MOVED},
    {"third_party/tensorflow/", "tensorflow/", MOVED},
    {"cuda/cuda_config.h", "third_party/gpus/cuda/cuda_config.h", MOVED},
    {"third_party/nccl/", "", "NCCL's header comes with CUDA's", .outside_tensorflow = TRUE},
    {"third_party/gpus/cuda/include/", "", "CUDA's headers come from one place",
     .outside_tensorflow = TRUE},
    {"cuda/include/", "", "CUDA's headers come from one place", .outside_tensorflow = TRUE},
    {"third_party/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {"gpu/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {"external/cub_archive/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {UTIL "cuda_", UTIL "gpu_", NO_CUDA_HELPERS},
    {UTIL "gpu_", UTIL "cuda_", "the gpu_* helper headers were cuda_*"},
    {CORE "kernels/bounds_check.h", CORE "framework/bounds_check.h", MOVED},
    {CORE "framework/bounds_check.h", CORE "kernels/bounds_check.h", MOVED},
    {"tensorflow/stream_executor/", "xla/stream_executor/", "StreamExecutor moved to XLA"},
    {"tensorflow/stream_executor/", "tensorflow/compiler/xla/stream_executor/",
     "StreamExecutor moved to XLA"},
    {"xla/stream_executor/", "tensorflow/compiler/xla/stream_executor/",
     "StreamExecutor was part of TensorFlow"},
    {"xla/stream_executor/", "tensorflow/stream_executor/",
     "StreamExecutor was part of TensorFlow"},
    {XLA, "xla/", "XLA left TensorFlow's folder"},
    {XLA "stream_executor/", "tensorflow/stream_executor/",
     "StreamExecutor was part of TensorFlow"},
    {"tensorflow/tsl/", "tsl/", "TSL left TensorFlow's folder"},
    {"tensorflow/tsl/", "xla/tsl/", "TSL left TensorFlow's folder"},
    {"tsl/", "xla/tsl/", MOVED},
    {"tsl/", "tensorflow/tsl/", MOVED},
    {"xla/tsl/", "tsl/", MOVED},
    EXECUTOR("lib/statusor.h", CORE "platform/statusor.h"),
    EXECUTOR("lib/status_macros.h", CORE "platform/statusor.h"),
    EXECUTOR("lib/status.h", CORE "platform/status.h"),
    EXECUTOR("lib/error.h", CORE "platform/status.h"),
    EXECUTOR("lib/array_slice.h", "absl/types/span.h"),
    EXECUTOR("platform/logging.h", CORE "platform/logging.h"),
    EXECUTOR("platform/port.h", CORE "platform/types.h"),
    EXECUTOR("platform/thread_annotations.h", CORE "platform/thread_annotations.h"),
    EXECUTOR("lib/initialize.h", WHOLE_EXECUTOR),
    EXECUTOR("temporary_device_memory.h", WHOLE_EXECUTOR),
    EXECUTOR("multi_platform_manager.h", WHOLE_EXECUTOR),
    EXECUTOR("stream_executor_pimpl.h", WHOLE_EXECUTOR),
    EXECUTOR("stream_executor_internal.h", WHOLE_EXECUTOR),
    EXECUTOR("cuda/cuda_activation.h", WHOLE_EXECUTOR),
    EXECUTOR("gpu/gpu_activation.h", WHOLE_EXECUTOR),
    EXECUTOR("gpu/gpu_stream.h", WHOLE_EXECUTOR),
    {CORE "kernels/cuda_solvers.h", UTIL "gpu_solvers.h", MOVED},
    {CORE "kernels/cuda_solvers.h", UTIL "cuda_solvers.h", MOVED},
    {CORE "kernels/cuda_sparse.h", UTIL "cuda_sparse.h", MOVED},
    {CORE "kernels/cuda_device_array", CORE "kernels/gpu_device_array", MOVED},
    {CORE "kernels/dataset.h", CORE "framework/dataset.h", MOVED},
    {CORE "kernels/data/dataset.h", CORE "framework/dataset.h", MOVED},
    {CORE "kernels/data/", CORE "data/", MOVED},
    {CORE "kernels/eigen_", "xla/tsl/framework/convolution/eigen_", MOVED},
    {CORE "kernels/eigen_", "xla/tsl/framework/contraction/eigen_", MOVED},
    {CORE "kernels/", CORE "kernels/image/", MOVED},
    {CORE "kernels/", CORE "kernels/linalg/", MOVED},
    {CORE "kernels/batch_matmul_op_impl.h", CORE "kernels/matmul_op_impl.h", MOVED},
    {"tensorflow/contrib/rnn/kernels/", CORE "kernels/rnn/", MOVED},
    {CORE "public/tensor", CORE "framework/tensor", MOVED},
    {CORE "public/status.h", CORE "lib/core/status.h", MOVED},
    {CORE "public/env.h", CORE "platform/env.h", MOVED},
    {CORE "platform/port.h", CORE "platform/types.h", "the header was divided"},
    {CORE "framework/selective_registration.h", CORE "framework/registration/registration.h",
     MOVED},
    {CORE "framework/numeric_op_base.h", CORE "framework/numeric_op.h", MOVED},
    {CORE "lib/gtl/optional.h", "absl/types/optional.h", "Abseil's took its place"},
    {UTIL "ptr_util.h", "absl/memory/memory.h", "Abseil's took its place"},
    {CORE "lib/io/snappy/", "xla/tsl/lib/io/snappy/", MOVED},
    {CORE "platform/default/integral_types.h", CORE "platform/types.h", "the header was merged"},
    {CORE "platform/default/", CORE "platform/", "the default/ headers moved out of TensorFlow"},
    {CORE "lib/core/", CORE "platform/", MOVED},
    {CORE "lib/strings/", CORE "platform/", MOVED},
    {CORE "platform/", CORE "lib/core/", MOVED},
    {CORE "platform/", "tsl/platform/", MOVED},
    {CORE "platform/", "xla/tsl/platform/", MOVED},
    {"absl/status/status.h", CORE "lib/core/status.h", "Status was TensorFlow's own class"},
    {NULL},
};

#define TMA_HEADER "xla/stream_executor/gpu/tma_metadata.h"
#define NO_LLVM \
  "TensorFlow 2.19 includes headers of LLVM's that it does not ship, for a class no op uses"

const HeaderPatch kHeaderPatches[] = {
    {"absl/log/internal/log_message.h", "extern template LogMessage& LogMessage::operator<<",
     "LogMessage& OpkilnUnused",
     "Clang 18 mangles these templates unlike other compilers, so each library makes its own"},
    {TMA_HEADER, "#include \"llvm/ADT/ArrayRef.h\"",
     "#include <vector>\nnamespace llvm { template <class T> using ArrayRef = const std::vector<T> "
     "&; }",
     NO_LLVM},
    {TMA_HEADER, "#include \"llvm/ADT/SmallVector.h\"",
     "namespace llvm { template <class T> using SmallVector = std::vector<T>; }", NO_LLVM},
    {NULL},
};
