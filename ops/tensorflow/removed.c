#include "ops/tensorflow/removed.h"

#include "base/pattern.h"
#include "ops/tensorflow/bridge_table.h"

// The newest of the old releases that tools/api_survey.py was run on.
#define LAST_SURVEYED 210

typedef struct {
  const char *names;    // words: names in C++, or of headers
  const char *owner;    // what the error must mention too, where others have such names; or NULL
  const char *what;     // what they were
  const char *instead;  // the fix
} Removed;

// The two types of a conversion that failed.
#define LONG_AND_LONG_LONG "^(?=.*\\blong long\\b)(?=.*(?<!long )\\blong(?: int)? ?[*&>,])"

#define SE "tensorflow/stream_executor/"
#define ON_STREAM " directly, on context->eigen_device<Eigen::GpuDevice>().stream()."
#define OLD_RELEASE "Build in an environment with the TensorFlow that the op was written for."

static const Removed kRemoved[] = {
    {"ThenBlas* DoBlas* CreateBlasLt* GetBlasLtMatmulAlgorithms GetBlasGemmAlgorithms "
     "HostOrDeviceScalar DoBlasLtMatmul " SE "host_or_device_scalar.h",
     "stream_executor", "part of StreamExecutor's interface to cuBLAS", "Call cuBLAS" ON_STREAM},
    {"ThenConvolve* ThenFusedConvolve* ThenSeparableConvolve ThenPool* ThenBatchNormalization* "
     "ThenNormalize* ThenActivate* ThenBiasAdd ThenRnn* ThenCtcLoss ThenTransformTensor "
     "ThenMatMul* ThenDepth* ThenSpace* ThenXY* ThenElementwise* ThenReshape "
     "ConvolveWithAlgorithm ConvolveBackward* ConvolveRunnerFromDesc FusedConvolve* GetConvolve* "
     "GetFusedConvolveRunners GetRnnAlgorithms createRnn* DoConvolve* DoBiasAdd DoActivate "
     "DoMatMul* ShouldIncludeWinogradNonfusedAlgo",
     "stream_executor", "part of StreamExecutor's interface to cuDNN", "Call cuDNN" ON_STREAM},
    {"ThenSetRngSeed ThenPopulateRand* RngSupport SupportsRng " SE "rng.h", NULL,
     "part of StreamExecutor's interface to cuRAND", "Call cuRAND" ON_STREAM},
    {"Create1dPlan* Create2dPlan* Create3dPlan* CreateBatchedPlan", "FftSupport",
     "a way to plan an FFT",
     "Call CreateBatchedPlanWithScratchAllocator, with a subclass of se::ScratchAllocator."},
    {"ThenStartTimer ThenStopTimer InitTimer InitWithTimer Timer GpuTimer " SE "timer.h " SE
     "gpu/gpu_timer.h",
     "stream_executor", "StreamExecutor's timer",
     "Use stream->CreateEventBasedTimer, or cudaEventElapsedTime."},
    {"ThenLaunch KernelBase MultiKernelLoaderSpec CreateTypedKernel GetKernel KernelCacheConfig "
     "SharedMemoryConfig " SE "kernel_cache_config.h " SE "shared_memory_config.h " SE
     "gpu_launch_dim.h",
     "stream_executor", "part of StreamExecutor's way to launch a kernel",
     "Launch it with <<<>>> or cuLaunchKernel" ON_STREAM},
    {"OneTimeScratchAllocator TemporaryDeviceMemory* AllocateTemporaryArray "
     "temporary_memory_manager AllocateOwned* AllocateZeroed " SE "temporary_memory_manager.h",
     NULL, "StreamExecutor's temporary memory",
     "Use context->allocate_temp, in a subclass of se::ScratchAllocator where one is needed."},
    {"SynchronousMemZero SynchronousMemSet MemZero Memset32", "StreamExecutor",
     "a method of the executor",
     "Call the stream's MemZero or Memset32, and then its BlockHostUntilDone."},
    {"Init", "stream_executor", "the second step in making a stream or an event",
     "Use executor->CreateStream() or executor->CreateEvent()."},
    {"IsScalar ResetFromByteSize", "stream_executor", "a method of DeviceMemory",
     "Use ElementCount() == 1, or assign MakeFromByteSize(...)."},
    {"GpuDriver CUDADriver CudaContext ScopedActivateContext CUDAExecutor CUDAEvent GpuEvent "
     "GpuStreamHandle GpuDevicePtr GpuContextHack GpuComplex* " SE "cuda/cuda_driver.h " SE
     "cuda/cuda_gpu_executor.h " SE "gpu/gpu_driver.h " SE "gpu/gpu_types.h " SE
     "gpu/gpu_event.h " SE "gpu/gpu_kernel.h",
     "stream_executor", "part of StreamExecutor's wrapper of the CUDA driver",
     "Call CUDA" ON_STREAM},
    {SE "lib/*", NULL, "one of StreamExecutor's aliases for TensorFlow's utilities",
     "Include the header of that name in tensorflow/core/platform/."},
    {"eigen_sycl_device DEVICE_SYCL SYCLDevice SyclDevice TF_CALL_SYCL_*", NULL,
     "part of the support for SYCL", "Put the code under #ifdef TENSORFLOW_USE_SYCL."},
    {"REGISTER_KERNEL_BUILDER_UNIQ* REGISTER_SYSTEM_KERNEL_BUILDER_UNIQ*", NULL, "an inner macro",
     "Use REGISTER_KERNEL_BUILDER."},
    {"REGISTER_OP_UNIQ* REGISTER_SYSTEM_OP_UNIQ* OpDefBuilderReceiver", NULL,
     "an inner part of REGISTER_OP", "Use REGISTER_OP."},
    {"WHITELIST_STATEFUL_OP_FOR_DATASET_FUNCTIONS* " CORE
     "framework/dataset_stateful_op_whitelist.h",
     NULL, "the list of stateful ops that a dataset may use",
     "Use ALLOW_STATEFUL_OP_FOR_DATASET_FUNCTIONS, from dataset_stateful_op_allowlist.h."},
    {"IsStateful MakeSplitProvider split_provider", "tensorflow::data",
     "part of the interface of datasets",
     "Use CheckExternalState, MakeSplitProviders or split_providers."},
    {"allow_legacy_scalars", NULL, "a switch for very old graphs", "Write false."},
    {"record_tensor_reference retrieve_accessed_tensors NotifyUseOfPersistentTensor "
     "RequiresRecordingAccessedTensors UniqueTensorReferences " CORE
     "framework/unique_tensor_references.h",
     NULL, "part of the tracking of tensors over several streams",
     "Delete the call: an op has one stream."},
    {"input_device_context", NULL, "the device context of one input",
     "Use context->op_device_context()."},
    {"TensorReferenceVector", NULL, "a list of TensorReference",
     "Use std::vector<TensorReference>."},
    {"MakePerStepResourceHandle", NULL, "a handle of a resource for one step",
     "Use context->step_container()->MakeResourceHandle<T>(name, *context->device())."},
    {"ScopedMemoryDebugAnnotation", NULL, "a label for the memory profiler",
     "Use tsl::profiler::ScopedMemoryDebugAnnotation, or delete it."},
    {"ScatterNdUpdateShape UnsortedSegmentReductionShapeFn", NULL, "a shape function",
     "Use ScatterNdShapeHelper or SegmentReductionWithNumSegmentsShapeFn."},
    {"round_to_bfloat16 truncate_to_bfloat16 highest lowest epsilon min_positive_normal IsZero",
     "bfloat16", "a member of TensorFlow's own bfloat16",
     "Use bfloat16(x), which rounds, and Eigen::NumTraits<bfloat16>."},
    {"STLDelete* STLSortAndRemoveDuplicates STLStringResizeUninitialized string_as_array "
     "vector_as_array " CORE "lib/gtl/stl_util.h",
     "gtl", "a helper for containers",
     "Use the standard library: data(), resize(), std::unique_ptr, std::sort and std::unique."},
    {"FastInt32ToBufferLeft FastInt64ToBufferLeft FastUInt32ToBufferLeft FastUInt64ToBufferLeft "
     "DoubleToBuffer FloatToBuffer kFastToBufferSize Uint64ToHexString Appendv",
     "strings", "a way to print a number", "Use absl::StrCat or absl::StrFormat."},
    {"CUnescape Strnlen", "str_util", "a helper for strings", "Use absl::CUnescape or strnlen."},
    {"error_name GetStackTrace SetStackTrace stack_trace", "Status",
     "part of TensorFlow's own Status",
     "Use absl::StatusCodeToString, or the functions of tensorflow::errors."},
    {"TfCheckOpHelper* TF_DO_CHECK_OK", NULL, "an inner part of TF_CHECK_OK", "Use TF_CHECK_OK."},
    {"TFLogSink TFLogEntry TFAddLogSink TFRemoveLogSink TFGetLogSinks TFDefaultLogSink CHECK_OP "
     "CHECK_OP_LOG",
     NULL, "part of TensorFlow's own logging",
     "Use Abseil's: absl::LogSink, absl::AddLogSink, and CHECK_EQ and its kin."},
    {"INFO WARNING ERROR FATAL", "'tensorflow'", "a severity of TensorFlow's own logging",
     "Use absl::LogSeverity."},
    {"WaitForNotificationWithTimeout", NULL, "a helper for Notification",
     "Call notification.WaitForNotificationWithTimeout(absl::Microseconds(n))."},
    {"LoadLibrary", "Env", "a method of Env", "Call LoadDynamicLibrary."},
    {"Default", "EnvTime", "the instance of EnvTime", "Call the static EnvTime::NowMicros()."},
    {"TransactionToken TF_USE_FILESYSTEM_METHODS_WITH_NO_TRANSACTION_SUPPORT WrappedFileSystem "
     "StartTransaction EndTransaction AddToTransaction GetTokenOrStartTransaction "
     "GetTransactionForPath DecodeTransaction",
     NULL, "part of the transactions of file systems",
     "Delete it, and the token parameter of each method."},
    {"S3FileSystem HadoopFileSystem " CORE "platform/s3/* " CORE "platform/hadoop/*", NULL,
     "a file system", "It is part of tensorflow-io now."},
    {"tf_git_version tf_compiler_version tf_cxx11_abi_flag tf_monolithic_build", NULL,
     "a fact about TensorFlow's build", "Ask Python: tf.version and tf.sysconfig."},
    {"gpuFloatComplex gpuDoubleComplex", NULL, "an alias of CUDA's complex types",
     "Use cuFloatComplex or cuDoubleComplex, from cuComplex.h."},
    {"CudnnConvComputeMode FP16ConvMode CudnnUseFrontend IsCudnnSupportedFilterSize IsVoltaOrLater",
     NULL, "a switch of TensorFlow's convolutions",
     "Choose in your own code; stream->GetCudaComputeCapability() gives the GPU's generation."},
    {"SumOpGpu ProdOpGpu MinOpGpu MaxOpGpu SegmentSumFunctor", NULL,
     "a functor of TensorFlow's segment reductions",
     "Use functor::Sum, Prod, Min or Max, or SegmentReductionFunctor."},
    {"RPCFactory* REGISTER_RPC_FACTORY* BoostedTrees* WeightedQuantiles* TensorForest* "
     "RemoteFusedGraph* IRemoteFusedGraph* " CORE "util/rpc/* " CORE "kernels/boosted_trees/* " CORE
     "kernels/tensor_forest/* " CORE "kernels/remote_fused_* " CORE "kernels/i_remote_fused_* " CORE
     "kernels/neon/*",
     NULL, "part of a family of kernels that is gone", OLD_RELEASE},
    {"tensorflow/contrib/*", NULL, "part of tf.contrib",
     "If it is the op's own header, name the folder that holds tensorflow/contrib with -I."},
    {"Get2dOutputSize*", NULL, "a helper for convolutions",
     "Call GetWindowedOutputSize for each of the two dimensions."},
    {"SplitAndParseAs*", NULL, "a helper for strings",
     "Use absl::StrSplit, with absl::SimpleAtoi or absl::SimpleAtof."},
    {"substr find* rfind replace erase", "tstring", "a method of a string tensor's elements",
     "Convert the element first: std::string(element)."},
    {"index_tuples Tuple", "Eigen", "Eigen's pair of an index and a value",
     "Use index_pairs() and Eigen::Pair."},
    {"i0e i1e", "Eigen", "a Bessel function", "Use bessel_i0e() or bessel_i1e()."},
    {"MappedSparseMatrix", NULL, "Eigen's view of a sparse matrix",
     "Use Eigen::Map<Eigen::SparseMatrix<T>>."},
    {"lastN", "Eigen", "a range of indices", "Use Eigen::placeholders::lastN."},
    {"nonZeros", "Eigen", "a method of Eigen's dense matrices", "Use size()."},
    {"enqueue_with_barrier", NULL, "a method of Eigen's thread pool device",
     "Call enqueue, with a function that ends by notifying the barrier."},
    {"initializeDeviceProp m_deviceProperties m_devicePropInitialized", "Eigen",
     "Eigen's record of the GPUs", "Call cudaGetDeviceProperties."},
    {NULL},
};

static gboolean is_later_than_surveyed(const TensorFlow *tensorflow) {
  char *rest;
  gint64 major = g_ascii_strtoll(tensorflow->version, &rest, 10);
  return *rest == '.' && 100 * major + g_ascii_strtoll(rest + 1, NULL, 10) > LAST_SURVEYED;
}

char *removed_advice(const TensorFlow *tensorflow, const char *name, const char *message) {
  if (!tensorflow || !is_later_than_surveyed(tensorflow)) return NULL;
  for (const Removed *row = kRemoved; name && row->names; row++) {
    if (!words_have(row->names, name)) continue;
    if (row->owner && !strchr(name, '/') && !strstr(message, row->owner)) continue;
    return g_strdup_printf("%s was %s, and TensorFlow %s no longer has it. %s", name, row->what,
                           tensorflow->version, row->instead);
  }
  if (!pattern_found(LONG_AND_LONG_LONG, message)) return NULL;
  return g_strdup(
      "TensorFlow's int64 was long long, and is long now. If this code takes them for one type, "
      "write int64_t in place of long long.");
}
