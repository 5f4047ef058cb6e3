#include "ops/tensorflow/bridge_table.h"

#include "ops/tensorflow/bridge_guards.h"

#define UTIL "tensorflow/core/util/"
#define CORE "tensorflow/core/"

const HeaderBridge kHeaderBridges[] = {
    {"third_party/eigen3/", "", "TensorFlow dropped its third_party/eigen3 wrappers"},
    {"third_party/gpus/cuda/include/", "", "CUDA's headers come from one place",
     .outside_tensorflow = TRUE},
    {"cuda/include/", "", "CUDA's headers come from one place", .outside_tensorflow = TRUE},
    {"third_party/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {"gpu/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {"external/cub_archive/cub/", "cub/", "cub is part of CUDA now", .outside_tensorflow = TRUE},
    {UTIL "cuda_", UTIL "gpu_", "the cuda_* helper headers became gpu_*"},
    {UTIL "gpu_", UTIL "cuda_", "the gpu_* helper headers were cuda_*"},
    {CORE "kernels/bounds_check.h", CORE "framework/bounds_check.h", "the header moved"},
    {CORE "framework/bounds_check.h", CORE "kernels/bounds_check.h", "the header moved"},
    {"tensorflow/stream_executor/", "xla/stream_executor/", "StreamExecutor moved to XLA"},
    {"tensorflow/stream_executor/", "tensorflow/compiler/xla/stream_executor/",
     "StreamExecutor moved to XLA"},
    {"xla/stream_executor/", "tensorflow/compiler/xla/stream_executor/",
     "StreamExecutor was part of TensorFlow"},
    {"xla/stream_executor/", "tensorflow/stream_executor/",
     "StreamExecutor was part of TensorFlow"},
    {CORE "platform/default/integral_types.h", CORE "platform/types.h", "the header was merged"},
    {CORE "platform/default/", CORE "platform/", "the default/ headers moved out of TensorFlow"},
    {CORE "lib/core/", CORE "platform/", "the header moved"},
    {CORE "lib/strings/", CORE "platform/", "the header moved"},
    {CORE "platform/", CORE "lib/core/", "the header moved"},
    {CORE "platform/", "tsl/platform/", "the header moved"},
    {CORE "platform/", "xla/tsl/platform/", "the header moved"},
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

#define STATUS CORE "lib/core/status.h " CORE "platform/status.h tensorflow/tsl/platform/status.h"
#define TYPES CORE "platform/types.h " CORE "platform/default/integral_types.h"
#define HELPERS \
  UTIL "gpu_kernel_helper.h " UTIL "gpu_launch_config.h " UTIL "gpu_device_functions.h"
#define ANNOTATIONS \
  CORE "platform/thread_annotations.h " CORE "platform/default/thread_annotations.h"

const Feature kFeatures[] = {
    {"Status::OK", STATUS, "static Status OK()"},
    {"OkStatus", STATUS, "OkStatus"},
    {"own Status", STATUS, "class Status {"},
    {"error_message", STATUS, "error_message()"},
    {"PersistentTensor", CORE "framework/op_kernel.h", "class PersistentTensor"},
    {"gpu_device_info", CORE "framework/device_base.h", "tensorflow_gpu_device_info"},
    {"string is DT_STRING", CORE "framework/types.h", "MATCH_TYPE_AND_ENUM(string,"},
    {"string is DT_STRING", CORE "platform/tstring.h", "typedef std::string tstring"},
    {"GUARDED_BY", ANNOTATIONS, "#define GUARDED_BY"},
    {"TF_GUARDED_BY", ANNOTATIONS " tsl/platform/thread_annotations.h", "TF_GUARDED_BY"},
    {"TF_GUARDED_BY", "tensorflow/tsl/platform/thread_annotations.h", "TF_GUARDED_BY"},
    {"kint32max", TYPES " tsl/platform/types.h tensorflow/tsl/platform/types.h", "int32 kint32max"},
    {"kint32max", TYPES " tsl/platform/types.h xla/tsl/platform/types.h", "int32_t kint32max"},
    {"trivial Eigen storage", "Eigen/src/Core/DenseStorage.h", "constexpr plain_array() = default"},
    {"int4", TYPES, "using tsl::int4"},
    {"long long int64", TYPES, "typedef long long int64"},
    {"GpuLaunchKernel", HELPERS, " GpuLaunchKernel("},
    {"GpuAtomicAdd", HELPERS, " GpuAtomicAdd("},
    {"GetGpuStream", HELPERS, " GetGpuStream("},
    {"GetCudaStream", HELPERS, " GetCudaStream("},
    {"window size in shape functions", CORE "framework/common_shape_fns.h",
     "Status GetWindowedOutputSize("},
    {"window size V2", CORE "framework/kernel_shape_util.h " CORE "framework/common_shape_fns.h",
     "GetWindowedOutputSizeV2("},
    {"errors::Is", CORE "platform/errors.h " CORE "lib/core/errors.h", "IsNotFound"},
    {"errors::Is", CORE "platform/errors.h " CORE "lib/core/errors.h", "Is##FUNC"},
    {"version macros", CORE "public/version.h", "#define TF_MAJOR_VERSION"},
    {NULL},
};

#define ANY_TF "?:: ?tensorflow ?:: "
#define ANY_STATUS "?:: ?absl|tsl|tensorflow ?:: @Status"
#define STRING "?:: ?std|tensorflow ?:: string"
#define ACCESSORS "scalar|flat|vec|matrix|tensor|shaped|flat_inner_dims|flat_outer_dims"
#define NEW_STRING "string tensors hold tstring now"
#define TENSOR_STRING(pattern)                                                 \
  {                                                                            \
    "!string is DT_STRING", pattern, "OPKILN_TEXT_OF(%, @)", NEW_STRING,       \
        .title = "string", .flags = BRIDGE_TYPED, .holds = bridge_is_of_object \
  }
#define NEW_STATUS "Status is absl::Status now"
#define OLD_STATUS "Status was TensorFlow's own class"
#define ERROR_TESTS                                                                              \
  "IsAborted|IsAlreadyExists|IsCancelled|IsDataLoss|IsDeadlineExceeded|IsFailedPrecondition|"    \
  "IsInternal|IsInvalidArgument|IsNotFound|IsOutOfRange|IsPermissionDenied|IsResourceExhausted|" \
  "IsUnauthenticated|IsUnavailable|IsUnimplemented|IsUnknown"
#define LIMITS "TensorFlow's integer limits are no longer plain constants"
#define LIMIT(name, value) \
  { "!kint32max", ANY_TF "@" name, value, LIMITS, .flags = BRIDGE_TENSORFLOW }
#define ABSL_ERROR(name) \
  { "own Status", "?:: absl :: @" name "Error", "::tensorflow::errors::" name, OLD_STATUS }
#define HELPER(when, old, now, reason) \
  { when, ANY_TF "{{ @" old " }}", now, reason }
#define OLD_HELPER(feature, now, old) \
  HELPER("!" feature, now, old, "the Gpu* helpers were called Cuda*")
#define WINDOW_SIZE(when, name, now)                                          \
  {                                                                           \
    when, ANY_TF "@" name, now, "the function moved, and gained a parameter", \
        .flags = BRIDGE_TENSORFLOW, .header = "opkiln/window_size.h"          \
  }
#define METHOD(when, name, adapter, reason) \
  { when, "{{ .|-> @" name " }} (", adapter, reason, .flags = BRIDGE_MEMBER }
#define EIGEN_NAMES "Eigen's Cuda names became Gpu"
// It also needs a line in OPKILN_RENAMED_METHODS of ops/include/opkiln/bridges.h, which has the new
// name. That adapter takes no arguments, and calls the method on an lvalue.
#define RENAMED_METHOD(when, name, reason) METHOD(when, name, "renamed_" name, reason)
#define IN_EXECUTOR "?:: ?perftools ?:: ?gputools|stream_executor|se|gpu ?:: ?cuda|gpu ?:: "
#define NEW_STREAM "StreamExecutor hands out its stream another way"
#define NO_PERSISTENT "persistent tensors were removed"
#define LOCK_WORDS(p)                                                                           \
  p "GUARDED_BY|" p "PT_GUARDED_BY|" p "EXCLUSIVE_LOCKS_REQUIRED|" p "SHARED_LOCKS_REQUIRED|" p \
    "LOCKS_EXCLUDED|" p "ACQUIRED_AFTER|" p "ACQUIRED_BEFORE|" p "LOCK_RETURNED"
#define VECTORS "int4|uint4|int2|uint2"

// Signs that a file means TensorFlow's small integers by the names of CUDA's vectors.
static const char *const kSmallIntegers[] = {
    "DT_INT4|DT_UINT4|DT_INT2|DT_UINT2",
    "using ?:: tensorflow|tsl :: " VECTORS,
    ".|-> ?template " ACCESSORS "|TypeConstraint < " VECTORS,
    NULL,
};

const TokenBridge kTokenBridges[] = {
    {"!Status::OK", "{{ " ANY_STATUS " }} :: OK ( )", "::opkiln::WithOK< % >",
     "Status::OK() was removed", .title = "Status::OK()", .flags = BRIDGE_TYPED,
     .holds = bridge_is_static_call},
    {"!Status::OK", "{{ ?:: $ :: @Status }} :: OK ( )", "::opkiln::WithOK< % >",
     "Status::OK() was removed", .title = "Status::OK()", .flags = BRIDGE_TYPED,
     .holds = bridge_is_static_call},
    {"!OkStatus", "?:: ?absl|tsl|tensorflow ?:: @OkStatus", "::tensorflow::Status",
     "OkStatus() came with TensorFlow 2.10", .flags = BRIDGE_TENSORFLOW},
    {"own Status", "?:: absl :: @OkStatus|Status", "::tensorflow::Status", OLD_STATUS},
    ABSL_ERROR("InvalidArgument"),
    ABSL_ERROR("Internal"),
    ABSL_ERROR("Unimplemented"),
    ABSL_ERROR("FailedPrecondition"),
    ABSL_ERROR("OutOfRange"),
    ABSL_ERROR("NotFound"),
    ABSL_ERROR("ResourceExhausted"),
    ABSL_ERROR("Unknown"),
    {"!own Status", ANY_STATUS " ?$ ( {{ " ANY_TF "@error }} ::", "::opkiln::code + %", NEW_STATUS},
    {"!own Status", "?:: tf :: @Status ?$ ( {{ ?:: tf|tensorflow :: @error }} ::",
     "::opkiln::code + %", NEW_STATUS},
    METHOD("!error_message", "error_message", "StatusMessage", NEW_STATUS),
    {"!errors::Is", ANY_TF "errors :: @" ERROR_TESTS, "::absl::$", NEW_STATUS,
     .flags = BRIDGE_TENSORFLOW},
    METHOD("!PersistentTensor", "allocate_persistent", "PersistentContext", NO_PERSISTENT),
    {"!PersistentTensor", ANY_TF "@PersistentTensor", "::opkiln::PersistentTensor", NO_PERSISTENT,
     .flags = BRIDGE_TENSORFLOW},
    RENAMED_METHOD("!gpu_device_info", "tensorflow_gpu_device_info", "the method was renamed"),
    {"!gpu_device_info", ANY_TF "DeviceBase :: {{ @GpuDeviceInfo }}", "AcceleratorDeviceInfo",
     "the type was renamed", .flags = BRIDGE_TENSORFLOW},
    RENAMED_METHOD("gpu_device_info", "tensorflow_accelerator_device_info",
                   "the method was renamed"),
    TENSOR_STRING("@" ACCESSORS " < {{ " STRING " }} >|,"),
    TENSOR_STRING("{{ " STRING " }} * $ = ... @" ACCESSORS " < " STRING " >|,"),
    TENSOR_STRING(";|{|} {{ " STRING " }} & $ = ... @" ACCESSORS " < " STRING " >|,"),
    {"!string is DT_STRING", ". @TypeConstraint < {{ " STRING " }} >", "OPKILN_TEXT(%)", NEW_STRING,
     .title = "string"},
    {"!string is DT_STRING", ANY_TF "@TTypes < {{ " STRING " }} >|,", "OPKILN_TEXT(%)", NEW_STRING,
     .title = "string", .flags = BRIDGE_TENSORFLOW},
    WINDOW_SIZE("!window size V2", "GetWindowedOutputSizeV2", "::opkiln::GetWindowedOutputSize"),
    WINDOW_SIZE("!window size V2", "GetWindowedOutputSizeVerboseV2",
                "::opkiln::GetWindowedOutputSizeVerbose"),
    WINDOW_SIZE("!window size in shape functions",
                "GetWindowedOutputSizeV2|GetWindowedOutputSizeVerboseV2", "::tensorflow::$"),
    WINDOW_SIZE("!window size in shape functions",
                "GetWindowedOutputSize|GetWindowedOutputSizeVerbose", "::opkiln::$"),
    {"!GUARDED_BY", "{{ ?:: @" LOCK_WORDS("") " }} (", "OPKILN_NOTHING",
     "lock annotations got the prefix TF_"},
    {"!TF_GUARDED_BY", "{{ ?:: @" LOCK_WORDS("TF_") " }} (", "OPKILN_NOTHING",
     "lock annotations had no prefix"},
    {"!kint32max", "{{ using ?:: tensorflow :: @kint8m*|kint16m*|kint32m*|kint64m*|kuint* }} ;",
     "static_assert(true, \"\")", LIMITS},
    LIMIT("kint8max", "((signed char)127)"),
    LIMIT("kint8min", "((signed char)-128)"),
    LIMIT("kint16max", "((short)32767)"),
    LIMIT("kint16min", "((short)-32768)"),
    LIMIT("kint32max", "2147483647"),
    LIMIT("kint32min", "(-2147483647 - 1)"),
    LIMIT("kint64max", "9223372036854775807L"),
    LIMIT("kint64min", "(-9223372036854775807L - 1)"),
    LIMIT("kuint8max", "((unsigned char)255)"),
    LIMIT("kuint16max", "((unsigned short)65535)"),
    LIMIT("kuint32max", "4294967295U"),
    LIMIT("kuint64max", "18446744073709551615UL"),
    {"int4", "?:: @" VECTORS, "::$", "TensorFlow took the names of CUDA's vector types",
     .needs = "__global__ __device__ cuda* make_int* make_uint*", .unless = kSmallIntegers,
     .flags = BRIDGE_TENSORFLOW | BRIDGE_ALL_OR_NONE},
    OLD_HELPER("GpuLaunchKernel", "GpuLaunchKernel", "CudaLaunchKernel"),
    OLD_HELPER("GpuLaunchKernel", "GpuLaunchConfig", "CudaLaunchConfig"),
    OLD_HELPER("GpuLaunchKernel", "GetGpuLaunchConfig", "GetCudaLaunchConfig"),
    OLD_HELPER("GpuLaunchKernel", "GPU_1D_KERNEL_LOOP", "CUDA_1D_KERNEL_LOOP"),
    OLD_HELPER("GpuAtomicAdd", "GpuGridRangeX", "CudaGridRangeX"),
    OLD_HELPER("GpuAtomicAdd", "GpuAtomicAdd", "CudaAtomicAdd"),
    OLD_HELPER("GpuAtomicAdd", "GpuAtomicMax", "CudaAtomicMax"),
    OLD_HELPER("GpuAtomicAdd", "GpuAtomicMin", "CudaAtomicMin"),
    OLD_HELPER("GetGpuStream", "GetGpuStream", "GetCudaStream"),
    HELPER("!GetCudaStream", "GetCudaStream", "GetGpuStream", "the helper was renamed"),

    RENAMED_METHOD(NULL, "getNumCudaMultiProcessors", EIGEN_NAMES),
    RENAMED_METHOD(NULL, "maxCudaThreadsPerBlock", EIGEN_NAMES),
    RENAMED_METHOD(NULL, "maxCudaThreadsPerMultiProcessor", EIGEN_NAMES),
    {NULL, "?:: ?Eigen ?:: {{ @CudaStreamDevice }}", "GpuStreamDevice", EIGEN_NAMES,
     .needs = "Eigen"},

    // These come before the namespace's own row, which would take the start of their names.
    {NULL, IN_EXECUTOR "@AsCUDAStreamValue|AsGpuStreamValue|AsCUDAStream|AsGpuStream",
     "::opkiln::stream_value", NEW_STREAM, .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, IN_EXECUTOR "@CUDAStream", "::opkiln::CUDAStream", NEW_STREAM, .needs = "cuda_stream",
     .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, IN_EXECUTOR "@GpuStream", "::opkiln::GpuStream", NEW_STREAM,
     .needs = "cuda_stream gpu_stream", .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, "?:: perftools :: @gputools", "::stream_executor", "the namespace was renamed",
     .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, "{{ .|-> @implementation }} ( )", "OldStream", NEW_STREAM,
     .needs = "GpuStreamMemberHack CudaStreamMemberHack GpuStreamHack CudaStreamHack CUDAStream "
              "GpuStream",
     .flags = BRIDGE_MEMBER},
    METHOD(NULL, "ThenBlasGemm", "OldStream", "Stream lost its Then* methods"),

    {NULL, "?:: {{ @__shfl|__shfl_up|__shfl_down|__shfl_xor|__ballot|__any|__all }}", "opkiln$",
     "warp intrinsics without _sync were removed", .flags = BRIDGE_CUDA | BRIDGE_OVERLOADS},
    {NULL, "?:: {{ @cudaThreadSynchronize }}", "cudaDeviceSynchronize", "CUDA 13 removed it"},
    {NULL, "@CUDA_API_PER_THREAD_DEFAULT_STREAM", "OPKILN_PER_THREAD_STREAM",
     "the fenced default stream serves instead", .flags = BRIDGE_MACRO},
    {NULL, "?:: {{ @cudaThreadExit }}", "cudaDeviceReset", "CUDA 13 removed it"},
    {NULL, "double {{ @atomicAdd }} ( double * ?__restrict__ ?$ , ?const double ?$ )",
     "opkiln_own_atomicAdd", "CUDA has its own atomicAdd for double from sm_60 on",
     .flags = BRIDGE_CUDA | BRIDGE_OVERLOADS, .holds = bridge_is_usual_atomic_add},
    {NULL, ".|-> @memoryType|isManaged", "PointerAttributes", "CUDA 11 removed the member",
     .needs = "cudaPointerAttributes", .flags = BRIDGE_MEMBER},
    {NULL, "{{ .|-> @ok }} ( )", "DeviceHealth", "Eigen's GpuDevice::ok() works only under nvcc",
     .needs = "GpuDevice GPUDevice eigen_gpu_device", .flags = BRIDGE_MEMBER | BRIDGE_QUIET,
     .other_classes = "Status StatusOr"},
    {NULL},
};
