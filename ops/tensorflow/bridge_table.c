#include "ops/tensorflow/bridge_table.h"

#include "ops/tensorflow/bridge_guards.h"
#include "ops/tensorflow/type_lists.h"

#define STATUS CORE "lib/core/status.h " CORE "platform/status.h tensorflow/tsl/platform/status.h"
#define TYPES CORE "platform/types.h " CORE "platform/default/integral_types.h"
#define HELPERS \
  UTIL "gpu_kernel_helper.h " UTIL "gpu_launch_config.h " UTIL "gpu_device_functions.h"
#define ANNOTATIONS \
  CORE "platform/thread_annotations.h " CORE "platform/default/thread_annotations.h"
#define IN_EXECUTOR_FOLDERS(header)                                                       \
  "tensorflow/stream_executor/" header " tensorflow/compiler/xla/stream_executor/" header \
  " xla/stream_executor/" header
#define STREAM_METHOD(name) \
  { name, IN_EXECUTOR_FOLDERS("stream.h"), name "(" }
#define MACROS                                                                     \
  CORE "platform/macros.h tensorflow/tsl/platform/macros.h tsl/platform/macros.h " \
       "xla/tsl/platform/macros.h"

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
    STREAM_METHOD("ThenMemZero"),
    STREAM_METHOD("ThenWaitFor"),
    STREAM_METHOD("ThenDoHostCallback"),
    STREAM_METHOD("ThenFft"),
    STREAM_METHOD("ThenBlasGemv"),
    STREAM_METHOD("ThenBlasGemmBatched"),
    STREAM_METHOD("ThenBlasAxpy"),
    STREAM_METHOD("ThenBlasDot"),
    {"port", IN_EXECUTOR_FOLDERS("lib/statusor.h"), "namespace port"},
    {"SE macros", IN_EXECUTOR_FOLDERS("platform/port.h"), "SE_DISALLOW_COPY_AND_ASSIGN"},
    {"Activate", IN_EXECUTOR_FOLDERS("stream_executor.h"), "> Activate()"},
    {"MultiPlatformManager", IN_EXECUTOR_FOLDERS("multi_platform_manager.h"),
     "MultiPlatformManager"},
    {"scratch takes a stream", IN_EXECUTOR_FOLDERS("scratch_allocator.h"),
     "GetMemoryLimitInBytes(Stream"},
    {"ValueOrDie",
     IN_EXECUTOR_FOLDERS("lib/statusor.h") " " CORE
                                           "platform/statusor.h tensorflow/tsl/platform/statusor.h",
     "ValueOrDie()"},
    {"no_retry_on_failure", CORE "framework/allocator.h", "no_retry_on_failure"},
    {"IsLegacyScalar", CORE "framework/op_kernel.h", "IsLegacyScalar("},
    {"OpKernel::MakeShape", CORE "framework/op_kernel.h", "Status MakeShape("},
    {"MakeTypeIndex", CORE "framework/type_index.h", "MakeTypeIndex("},
    {"Get3dOutputSize", CORE "framework/kernel_shape_util.h " CORE "framework/common_shape_fns.h",
     "Status Get3dOutputSize("},
    {"MakeUnique", UTIL "ptr_util.h", "MakeUnique"},
    {"gtl::optional", CORE "lib/gtl/optional.h", "optional"},
    {"CanUseCudnn", UTIL "use_cudnn.h", "CanUseCudnn("},
    {"CudaSolver", UTIL "cuda_solvers.h " CORE "kernels/cuda_solvers.h", "class CudaSolver"},
    {"AutoTuneMap", CORE "kernels/gpu_utils.h", "class AutoTuneMap"},
    {"tensorflow::DatasetBase", CORE "framework/dataset.h", "using data::DatasetBase;"},
    {"TF_ATTRIBUTE_NORETURN", MACROS, "define TF_ATTRIBUTE_NORETURN"},
    {"TF_DCHECK_OK", STATUS " tsl/platform/status.h xla/tsl/platform/status.h",
     "define TF_DCHECK_OK"},
    {"Eigen::all", "Eigen/src/Core/util/IndexedViewHelper.h", "PLEASE use Eigen::all"},
    {"Notification", CORE "platform/notification.h " CORE "platform/default/notification.h",
     "Notification"},
    {"typed Allocate", CORE "framework/allocator.h", "T* Allocate("},
    {"CudaDeviceArray", CORE "kernels/cuda_device_array_gpu.h", "CudaDeviceArrayStruct"},
    {"capability by pointers", IN_EXECUTOR_FOLDERS("device_description.h"),
     "bool cuda_compute_capability("},
    {"EIGEN_NOEXCEPT", "Eigen/src/Core/util/Macros.h", "define EIGEN_NOEXCEPT"},
    {NULL},
};

#define OWN(header) "opkiln/bridges/" header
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
        .flags = BRIDGE_TENSORFLOW, .header = OWN("window_size.h")            \
  }
#define METHOD(when, name, adapter, reason) \
  { when, "{{ .|-> @" name " }} (", adapter, reason, .flags = BRIDGE_MEMBER }
#define NEW_INT64 "int64 was long long, and is long now"
#define RENAMED "it was renamed"
#define EIGEN_NAMES "Eigen's Cuda names became Gpu"
// It also needs a line in OPKILN_RENAMED_METHODS of ops/include/opkiln/bridges.h, which has the new
// name. That adapter takes no arguments, and calls the method on an lvalue.
#define RENAMED_METHOD(when, name, reason) METHOD(when, name, "renamed_" name, reason)
#define IN_EXECUTOR "?:: ?perftools ?:: ?gputools|stream_executor|se|gpu ?:: ?cuda|gpu ?:: "
#define NEW_STREAM "StreamExecutor hands out its stream another way"
#define EXECUTOR "?:: ?perftools|tensorflow ?:: gputools|stream_executor|se :: "
#define THEN(when, names, adapter, file)                                                   \
  {                                                                                        \
    when, "{{ .|-> ?template @" names " }} (|<", adapter, "Stream lost its Then* methods", \
        .flags = BRIDGE_MEMBER | BRIDGE_USES_TENSORFLOW, .header = OWN(file)               \
  }
// A name of TensorFlow's that is gone, and what means the same. `file` declares that; may be NULL.
#define GONE(feature, name, now, file)                                                  \
  {                                                                                     \
    "!" feature, ANY_TF name, now, "TensorFlow removed it", .flags = BRIDGE_TENSORFLOW, \
                                                            .header = (file)            \
  }
#define GONE_MACRO(feature, name, now) \
  { "!" feature, "?:: {{ @" name " }}", now, "the macro was removed" }
// A name that came with op_kernel.h, and now needs the #include of `file`.
#define UNINCLUDED(name, file)                                                               \
  {                                                                                          \
    NULL, ANY_TF name, "%", "op_kernel.h no longer brings it",                               \
        .flags = BRIDGE_TENSORFLOW | BRIDGE_USES_TENSORFLOW | BRIDGE_QUIET, .header = (file) \
  }
// Thrust's headers once included many more of each other.
#define THRUST(names, file)                                                                   \
  {                                                                                           \
    NULL, "{{ ?:: thrust :: @" names " }}", "%", "Thrust's other headers no longer bring it", \
        .flags = BRIDGE_QUIET, .header = "thrust/" file                                       \
  }
#define ITERATOR(kind) kind "_iterator|make_" kind "_iterator"
#define LOCK_WORDS(p)                                                                           \
  p "GUARDED_BY|" p "PT_GUARDED_BY|" p "EXCLUSIVE_LOCKS_REQUIRED|" p "SHARED_LOCKS_REQUIRED|" p \
    "LOCKS_EXCLUDED|" p "ACQUIRED_AFTER|" p "ACQUIRED_BEFORE|" p "LOCK_RETURNED|" p             \
    "EXCLUSIVE_LOCK_FUNCTION|" p "SHARED_LOCK_FUNCTION|" p "UNLOCK_FUNCTION|" p                 \
    "EXCLUSIVE_TRYLOCK_FUNCTION|" p "SHARED_TRYLOCK_FUNCTION|" p "ASSERT_EXCLUSIVE_LOCK|" p     \
    "ASSERT_SHARED_LOCK"
#define CUFFT_RESULT(name, value) \
  { NULL, "{{ ?:: @CUFFT_" name " }}", "((cufftResult)" value ")", "CUDA 13 removed it" }
#define VECTORS "int4|uint4|int2|uint2"

// Signs that a file means TensorFlow's small integers by the names of CUDA's vectors.
static const char *const kSmallIntegers[] = {
    "DT_INT4|DT_UINT4|DT_INT2|DT_UINT2",
    "using ?:: tensorflow|tsl :: " VECTORS,
    ".|-> ?template " ACCESSORS "|TypeConstraint < " VECTORS,
    NULL,
};

const TokenBridge kTokenBridges[] = {
    {"!Status::OK", "{{ " ANY_STATUS " }} :: OK ( )", "::opkiln::WithOK< % >", NO_STATUS_OK,
     .title = "Status::OK()", .flags = BRIDGE_TYPED, .holds = bridge_is_static_call},
    {"!Status::OK", "{{ ?:: $ :: @Status }} :: OK ( )", "::opkiln::WithOK< % >", NO_STATUS_OK,
     .title = "Status::OK()", .flags = BRIDGE_TYPED, .holds = bridge_is_static_call},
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
    {"!own Status", ANY_STATUS " ?$ (|{ {{ " ANY_TF "@error }} ::", "::opkiln::code + %",
     NEW_STATUS},
    {"!own Status", "?:: tf :: @Status ?$ ( {{ ?:: tf|tensorflow :: @error }} ::",
     "::opkiln::code + %", NEW_STATUS},
    {"!own Status", ANY_STATUS " ?$ (|{ {{ " ANY_TF "@errors :: Code }} ::",
     "::opkiln::code + ::tensorflow::error::Code", NEW_STATUS},
    {"!own Status", ANY_TF "@errors :: InvalidArgument ( {{ ) }}", "\"\")",
     "an error needs a message now", .flags = BRIDGE_TENSORFLOW},
    {NULL, "{{ ?:: @OP_REQUIRES|OP_REQUIRES_OK }} (", "OPKILN_ENDED_$",
     "the macro needs a semicolon now", .flags = BRIDGE_USES_TENSORFLOW,
     .holds = bridge_lacks_semicolon},
    {"!long long int64", "{{ ?:: std :: @max|min }} (", "::opkiln::int64_$", NEW_INT64,
     .holds = bridge_has_long_long},
    // These may be CUDA's, which also take numbers of other kinds.
    {"!long long int64", "{{ ?:: @max|min }} (", "::opkiln::int64_$", NEW_INT64,
     .holds = bridge_has_long_long_argument},
    {TYPE_LISTS_OLD, "?:: {{ @TF_CALL_GPU_NUMBER_TYPES|TF_CALL_GPU_ALL_TYPES }}", "OPKILN_$",
     "the list had no bfloat16 when the op was written"},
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
    GONE_MACRO("GUARDED_BY", "NO_THREAD_SAFETY_ANALYSIS|SCOPED_LOCKABLE", "OPKILN_NOTHING()"),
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
    {"!ValueOrDie", "{{ .|-> @ValueOrDie|ConsumeValueOrDie }} (", "OldStatusOr",
     "StatusOr is Abseil's now", .flags = BRIDGE_MEMBER, .header = OWN("members.h")},
    {NULL, "{{ .|-> @contains|starts_with|ends_with|ToString|Consume }} (", "OldStringPiece",
     "StringPiece is a string_view now", .needs = "StringPiece tensor_data",
     .flags = BRIDGE_MEMBER | BRIDGE_QUIET | BRIDGE_USES_TENSORFLOW, .other_classes = "Status",
     .header = OWN("members.h")},
    {"!no_retry_on_failure", ".|-> @no_retry_on_failure", "OldAllocationAttributes",
     "it became retry_on_failure", .flags = BRIDGE_MEMBER, .header = OWN("members.h")},
    {NULL, "@string {{ DebugString ( ) override }}",
     "DebugString() const override { return ::opkiln::without_const(this)->DebugString(); } "
     "::std::string DebugString()",
     "a resource's DebugString is const now", .title = "DebugString",
     .flags = BRIDGE_USES_TENSORFLOW, .holds = bridge_is_in_resource},
    GONE("IsLegacyScalar", "@IsLegacyScalar|IsLegacyVector", "::opkiln::$", OWN("functions.h")),
    {"!OpKernel::MakeShape", "{{ ?:: @MakeShape }} (", "::tensorflow::tensor::MakeShape",
     "it is no longer a method of OpKernel", .flags = BRIDGE_TENSORFLOW,
     .holds = bridge_is_in_kernel, .header = CORE "framework/tensor_util.h"},
    {"!typed Allocate", "{{ .|-> ?template @Allocate|Deallocate }} (|<", "OldAllocator",
     "TypedAllocator took the place of these methods",
     .needs = "Allocator GetAllocator get_allocator cpu_allocator", .flags = BRIDGE_MEMBER,
     .header = OWN("allocator.h")},
    THRUST(
        "sort|sequence|transform|reduce|fill|copy|unique|remove|count|find|for_each|gather|scatter|"
        "transform_reduce|inner_product|distance|tuple|make_tuple|pair|make_pair|device_ptr|host_"
        "vector|device_vector",
        "$.h"),
    THRUST(ITERATOR("constant") "|" ITERATOR("counting") "|" ITERATOR("transform") "|" ITERATOR(
               "zip") "|" ITERATOR("permutation") "|" ITERATOR("discard"),
           "iterator/$.h"),
    THRUST("device|host|seq", "execution_policy.h"),
    THRUST("sort_by_key|stable_sort|stable_sort_by_key", "sort.h"),
    THRUST("min_element|max_element|minmax_element", "extrema.h"),
    THRUST("inclusive_scan|exclusive_scan", "scan.h"),
    UNINCLUDED("@TensorReference", CORE "framework/tensor_reference.h"),
    UNINCLUDED("port :: @prefetch", CORE "platform/prefetch.h"),
    UNINCLUDED("strings :: @Printf|Appendf", CORE "lib/strings/stringprintf.h"),
    GONE("Notification", "@Notification", "::absl::$", "absl/synchronization/notification.h"),
    {NULL, ANY_TF "port :: {{ @aligned_malloc }}", "AlignedMalloc", RENAMED,
     .flags = BRIDGE_TENSORFLOW, .header = CORE "platform/mem.h"},
    {NULL, ANY_TF "port :: {{ @aligned_free }}", "AlignedFree", RENAMED, .flags = BRIDGE_TENSORFLOW,
     .header = CORE "platform/mem.h"},
    GONE("CudaDeviceArray", "@CudaDeviceArrayOnHost", "::tensorflow::GpuDeviceArrayOnHost", NULL),
    GONE("CudaDeviceArray", "@CudaDeviceArrayStruct", "::tensorflow::GpuDeviceArrayStruct", NULL),
    GONE("CudaDeviceArray", "@GetCudaDeviceArrayOnDevice",
         "::tensorflow::GetGpuDeviceArrayOnDevice", NULL),
    {NULL, "{{ ?:: @setenv|unsetenv }} (", "::$", "TensorFlow has a function of this name too now",
     .flags = BRIDGE_TENSORFLOW | BRIDGE_USES_TENSORFLOW | BRIDGE_QUIET},
    GONE("CanUseCudnn", "@CanUseCudnn", "::opkiln::$", OWN("functions.h")),
    GONE("Get3dOutputSize", "@Get3dOutputSize", "::opkiln::$", OWN("window_size.h")),
    GONE("MakeTypeIndex", "@MakeTypeIndex", "::tensorflow::TypeIndex::Make", NULL),
    GONE("MakeUnique", "@MakeUnique", "::absl::make_unique", "absl/memory/memory.h"),
    GONE("MakeUnique", "@WrapUnique", "::absl::$", "absl/memory/memory.h"),
    GONE("gtl::optional", "gtl :: @optional|nullopt|nullopt_t|make_optional", "::absl::$",
         "absl/types/optional.h"),
    GONE("CudaSolver", "@CudaSolver", "::tensorflow::GpuSolver", NULL),
    GONE("AutoTuneMap", "@AutoTuneMap", "::tensorflow::AutotuneMap", NULL),
    GONE("AutoTuneMap", "@AutoTuneSingleton", "::tensorflow::AutotuneSingleton", NULL),
    {"!tensorflow::DatasetBase",
     ANY_TF
     "@DatasetBase|DatasetContext|DatasetIterator|DatasetOpKernel|UnaryDatasetOpKernel|"
     "IteratorBase|IteratorContext|IteratorStateReader|IteratorStateWriter|SerializationContext",
     "::tensorflow::data::$", "the classes of datasets are in tensorflow::data now",
     .flags = BRIDGE_TENSORFLOW, .holds = bridge_is_outside_data},
    {"!version macros", "?:: {{ @TF_VERSION_STRING }}",
     "(OPKILN_SPELL(TF_MAJOR_VERSION) \".\" OPKILN_SPELL(TF_MINOR_VERSION) \".\" "
     "OPKILN_SPELL(TF_PATCH_VERSION))",
     "the macro left public/version.h"},
    GONE_MACRO("TF_DCHECK_OK", "TF_DCHECK_OK", "OPKILN_DCHECK_OK"),
    GONE_MACRO("TF_ATTRIBUTE_NORETURN", "TF_ATTRIBUTE_NORETURN", "__attribute__((noreturn))"),
    GONE_MACRO("TF_ATTRIBUTE_NORETURN", "TF_ATTRIBUTE_COLD", "__attribute__((cold))"),
    GONE_MACRO("TF_ATTRIBUTE_NORETURN", "TF_ATTRIBUTE_WEAK", "__attribute__((weak))"),
    GONE_MACRO("TF_ATTRIBUTE_NORETURN", "TF_PRINTF_ATTRIBUTE|TF_SCANF_ATTRIBUTE", "OPKILN_NOTHING"),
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
    {NULL, ANY_TF "@GPUDevice", "::Eigen::GpuDevice", "cuda_kernel_helper.h declared it",
     .flags = BRIDGE_USES_TENSORFLOW | BRIDGE_MACRO, .holds = bridge_is_undeclared_device},
    {NULL, "{{ ?:: @MIN|MAX }} (", "%", "TensorFlow's headers no longer bring the macro",
     .flags = BRIDGE_USES_TENSORFLOW, .header = OWN("min_max.h")},
    {NULL, "{{ ?:: @CUDA_AXIS_KERNEL_LOOP }} (", "OPKILN_AXIS_KERNEL_LOOP",
     "the macro took a dim3, and one of x, y and z", .flags = BRIDGE_USES_TENSORFLOW,
     .holds = bridge_ends_with_axis},
    {NULL, "@CUDA_AXIS_KERNEL_LOOP", "OPKILN_OWN_AXIS_KERNEL_LOOP",
     "TensorFlow now has a macro of this name", .flags = BRIDGE_USES_TENSORFLOW | BRIDGE_MACRO,
     .holds = bridge_is_own_axis_loop},

    RENAMED_METHOD(NULL, "getNumCudaMultiProcessors", EIGEN_NAMES),
    RENAMED_METHOD(NULL, "maxCudaThreadsPerBlock", EIGEN_NAMES),
    RENAMED_METHOD(NULL, "maxCudaThreadsPerMultiProcessor", EIGEN_NAMES),
    {NULL, "?:: ?Eigen ?:: {{ @CudaStreamDevice }}", "GpuStreamDevice", EIGEN_NAMES,
     .needs = "Eigen"},
    {"!Eigen::all", "?:: Eigen :: {{ @all|last|lastp1 }}", "placeholders::$",
     "Eigen moved it to Eigen::placeholders"},
    {NULL, "?:: ?Eigen ?:: internal :: {{ @scalar_sigmoid_op }}", "scalar_logistic_op", RENAMED,
     .needs = "Eigen", .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, "?:: Eigen :: {{ @SimpleThreadPool|NonBlockingThreadPool }}", "ThreadPool",
     "Eigen has one thread pool now", .flags = BRIDGE_USES_TENSORFLOW},
    GONE_MACRO("EIGEN_NOEXCEPT", "EIGEN_NOEXCEPT", "noexcept"),

    // These come before the namespace's own row, which would take the start of their names.
    {NULL, IN_EXECUTOR "@AsCUDAStreamValue|AsGpuStreamValue|AsCUDAStream|AsGpuStream",
     "::opkiln::stream_value", NEW_STREAM, .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, IN_EXECUTOR "@CUDAStream", "::opkiln::CUDAStream", NEW_STREAM, .needs = "cuda_stream",
     .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, IN_EXECUTOR "@GpuStream", "::opkiln::GpuStream", NEW_STREAM,
     .needs = "cuda_stream gpu_stream", .flags = BRIDGE_USES_TENSORFLOW},
    {"Activate", IN_EXECUTOR "@ScopedActivateExecutorContext", "::opkiln::$",
     "StreamExecutor::Activate took its place", .header = OWN("executor.h")},
    // It changes no text: the header puts the names back.
    {"!port",
     "{{ @port }} :: "
     "Status|StatusOr|error|ArraySlice|MutableArraySlice|InternalError|UnimplementedError|"
     "InvalidArgumentError|FailedPreconditionError",
     "%", "StreamExecutor's own Status was removed", .needs = "se stream_executor gputools",
     .flags = BRIDGE_TYPED, .header = OWN("executor.h")},
    {"!MultiPlatformManager", EXECUTOR "@MultiPlatformManager",
     "::stream_executor::PlatformManager", "the class was renamed"},
    {"!scratch takes a stream", "public {{ " EXECUTOR "@ScratchAllocator }}",
     "::opkiln::StreamScratchAllocator", "its methods no longer take a stream",
     .title = "ScratchAllocator", .holds = bridge_ignores_stream, .header = OWN("executor.h")},
    GONE_MACRO("SE macros", "SE_DISALLOW_COPY_AND_ASSIGN", "TF_DISALLOW_COPY_AND_ASSIGN"),
    GONE_MACRO("port", "SE_RETURN_IF_ERROR", "TF_RETURN_IF_ERROR"),
    GONE_MACRO("port", "SE_ASSIGN_OR_RETURN", "TF_ASSIGN_OR_RETURN"),
    GONE_MACRO("port", "SE_CHECK_OK", "TF_CHECK_OK"),
    {NULL, "?:: perftools :: @gputools", "::stream_executor", "the namespace was renamed",
     .flags = BRIDGE_USES_TENSORFLOW},
    {NULL, "{{ .|-> @implementation }} ( )", "OldStream", NEW_STREAM,
     .needs = "GpuStreamMemberHack CudaStreamMemberHack GpuStreamHack CudaStreamHack CUDAStream "
              "GpuStream",
     .flags = BRIDGE_MEMBER},
    {"!capability by pointers", "{{ .|-> @cuda_compute_capability }} ( &", "OldDeviceDescription",
     "the method returns its result now", .flags = BRIDGE_MEMBER, .header = OWN("executor.h")},
    THEN("!ThenMemZero",
         "ThenMemcpy|ThenMemcpyD2D|ThenMemcpyD2H|ThenMemcpyH2D|ThenMemZero|ThenMemset32",
         "ThenCalls", "stream.h"),
    THEN("!ThenWaitFor", "ThenWaitFor|ThenRecordEvent", "ThenCalls", "stream.h"),
    THEN("!ThenDoHostCallback", "ThenDoHostCallback|ThenDoHostCallbackWithStatus", "ThenCalls",
         "stream.h"),
    THEN("!ThenFft", "ThenFft", "ThenCalls", "stream.h"),
    THEN(NULL, "ThenBlasGemm", "ThenCalls", "stream.h"),
    THEN("!ThenBlasGemv", "ThenBlasGemv|ThenBlasScal|ThenBlasTrsm|ThenBlasTrsmBatched", "ThenCalls",
         "stream.h"),
    THEN("!ThenBlasGemmBatched",
         "ThenBlasGemmBatched|ThenBlasGemmBatchedWithScratch|ThenBlasGemmStridedBatched",
         "ThenCalls", "stream.h"),
    THEN("!ThenBlasAxpy", "ThenBlasAxpy|ThenBlasCopy", "CublasCalls", "stream_cublas.h"),
    THEN("!ThenBlasDot", "ThenBlasDot|ThenBlasNrm2|ThenBlasAsum|ThenBlasSwap|ThenBlasGer",
         "CublasCalls", "stream_cublas.h"),

    {NULL, "?:: {{ @__shfl|__shfl_up|__shfl_down|__shfl_xor|__ballot|__any|__all }}", "opkiln$",
     "warp intrinsics without _sync were removed", .flags = BRIDGE_CUDA | BRIDGE_OVERLOADS},
    {NULL, "?:: {{ @cudaThreadSynchronize }}", "cudaDeviceSynchronize", "CUDA 13 removed it"},
    {NULL, "@CUDA_API_PER_THREAD_DEFAULT_STREAM", "OPKILN_PER_THREAD_STREAM",
     "the fenced default stream serves instead", .flags = BRIDGE_MACRO},
    {NULL, "?:: {{ @cudaThreadExit }}", "cudaDeviceReset", "CUDA 13 removed it"},
    CUFFT_RESULT("INCOMPLETE_PARAMETER_LIST", "10"),
    CUFFT_RESULT("PARSE_ERROR", "12"),
    CUFFT_RESULT("LICENSE_ERROR", "15"),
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
