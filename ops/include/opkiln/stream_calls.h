// Every function of CUDA's runtime that takes or implies a stream. runtime.cc makes its wrappers
// from these rows, and opkiln its note. The reader defines STREAM_CALLS_MAJOR, as 12 for CUDA 12,
// and the three kinds of row:
//
//   ON_STREAM(name, form, stream)  works on the stream at position `stream`, counted from 0
//   ON_DEFAULT(name, form)         works on the default stream
//   NO_WORK(name)                  takes a stream and needs no fence
//
// `form` gives the parameters. WORDS_n is n of them, each an integer, a pointer, or a structure of
// integers within 8 bytes. runtime.cc spells out the other forms. Each row also stands for the name
// that `--default-stream per-thread` uses: with _ptsz for ON_STREAM, and _ptds for ON_DEFAULT.

ON_STREAM(cudaLaunchKernel, LAUNCH, 5)
ON_STREAM(cudaLaunchCooperativeKernel, LAUNCH, 5)
ON_STREAM(cudaLaunchKernelExC, CONFIGURED_LAUNCH, 0)  // the stream is a member of that argument
ON_STREAM(cudaLaunchHostFunc, WORDS_3, 0)
ON_STREAM(cudaGraphLaunch, WORDS_2, 1)
ON_STREAM(cudaGraphUpload, WORDS_2, 1)

ON_STREAM(cudaEventRecord, WORDS_2, 1)
ON_STREAM(cudaEventRecordWithFlags, WORDS_3, 1)
ON_STREAM(cudaStreamAddCallback, WORDS_4, 0)
ON_STREAM(cudaStreamSynchronize, WORDS_1, 0)
ON_STREAM(cudaStreamWaitEvent, WORDS_3, 0)
ON_STREAM(cudaSignalExternalSemaphoresAsync, WORDS_4, 3)
ON_STREAM(cudaSignalExternalSemaphoresAsync_v2, WORDS_4, 3)
ON_STREAM(cudaWaitExternalSemaphoresAsync, WORDS_4, 3)
ON_STREAM(cudaWaitExternalSemaphoresAsync_v2, WORDS_4, 3)
ON_STREAM(cudaGraphicsMapResources, WORDS_3, 2)
ON_STREAM(cudaGraphicsUnmapResources, WORDS_3, 2)

ON_STREAM(cudaMallocAsync, WORDS_3, 2)
ON_STREAM(cudaMallocFromPoolAsync, WORDS_4, 3)
ON_STREAM(cudaFreeAsync, WORDS_2, 1)
ON_STREAM(cudaStreamAttachMemAsync, WORDS_4, 0)
ON_STREAM(cudaMemPrefetchAsync_v2, WORDS_5, 4)
ON_STREAM(cudaMemPrefetchBatchAsync, WORDS_8, 7)
ON_STREAM(cudaMemDiscardBatchAsync, WORDS_5, 4)
ON_STREAM(cudaMemDiscardAndPrefetchBatchAsync, WORDS_8, 7)
#if STREAM_CALLS_MAJOR >= 13
ON_STREAM(cudaMemPrefetchAsync, WORDS_5, 4)
ON_STREAM(cudaMemcpyBatchAsync, WORDS_8, 7)
ON_STREAM(cudaMemcpy3DBatchAsync, WORDS_4, 3)
#else
ON_STREAM(cudaMemPrefetchAsync, WORDS_4, 3)
ON_STREAM(cudaMemcpyBatchAsync, WORDS_9, 8)
ON_STREAM(cudaMemcpy3DBatchAsync, WORDS_5, 4)
#endif

ON_DEFAULT(cudaMemcpy, WORDS_4)
ON_STREAM(cudaMemcpyAsync, WORDS_5, 4)
ON_DEFAULT(cudaMemcpyPeer, WORDS_5)
ON_STREAM(cudaMemcpyPeerAsync, WORDS_6, 5)
ON_DEFAULT(cudaMemcpyToSymbol, WORDS_5)
ON_STREAM(cudaMemcpyToSymbolAsync, WORDS_6, 5)
ON_DEFAULT(cudaMemcpyFromSymbol, WORDS_5)
ON_STREAM(cudaMemcpyFromSymbolAsync, WORDS_6, 5)
ON_DEFAULT(cudaMemcpyToArray, WORDS_6)
ON_STREAM(cudaMemcpyToArrayAsync, WORDS_7, 6)
ON_DEFAULT(cudaMemcpyFromArray, WORDS_6)
ON_STREAM(cudaMemcpyFromArrayAsync, WORDS_7, 6)
ON_DEFAULT(cudaMemcpyArrayToArray, WORDS_8)
ON_DEFAULT(cudaMemcpy2D, WORDS_7)
ON_STREAM(cudaMemcpy2DAsync, WORDS_8, 7)
ON_DEFAULT(cudaMemcpy2DToArray, WORDS_8)
ON_STREAM(cudaMemcpy2DToArrayAsync, WORDS_9, 8)
ON_DEFAULT(cudaMemcpy2DFromArray, WORDS_8)
ON_STREAM(cudaMemcpy2DFromArrayAsync, WORDS_9, 8)
ON_DEFAULT(cudaMemcpy2DArrayToArray, WORDS_9)
ON_DEFAULT(cudaMemcpy3D, WORDS_1)
ON_STREAM(cudaMemcpy3DAsync, WORDS_2, 1)
ON_DEFAULT(cudaMemcpy3DPeer, WORDS_1)
ON_STREAM(cudaMemcpy3DPeerAsync, WORDS_2, 1)

ON_DEFAULT(cudaMemset, WORDS_3)
ON_STREAM(cudaMemsetAsync, WORDS_4, 3)
ON_DEFAULT(cudaMemset2D, WORDS_5)
ON_STREAM(cudaMemset2DAsync, WORDS_6, 5)
ON_DEFAULT(cudaMemset3D, VOLUME)
ON_STREAM(cudaMemset3DAsync, VOLUME_ASYNC, 3)

// These ask about a stream, or change its settings.
NO_WORK(cudaStreamCopyAttributes)
NO_WORK(cudaStreamDestroy)
NO_WORK(cudaStreamGetAttribute)
NO_WORK(cudaStreamGetDevice)
NO_WORK(cudaStreamGetFlags)
NO_WORK(cudaStreamGetId)
NO_WORK(cudaStreamGetPriority)
NO_WORK(cudaStreamSetAttribute)
NO_WORK(cudaOccupancyMaxActiveClusters)
NO_WORK(cudaOccupancyMaxPotentialClusterSize)
// A fence is work itself, so a loop that polls might never see the stream idle.
NO_WORK(cudaStreamQuery)
// Captured work runs when its graph is launched, and a launch waits for the graph's upload.
NO_WORK(cudaStreamBeginCapture)
NO_WORK(cudaStreamBeginCaptureToGraph)
NO_WORK(cudaStreamEndCapture)
NO_WORK(cudaStreamGetCaptureInfo)
NO_WORK(cudaStreamGetCaptureInfo_v2)
NO_WORK(cudaStreamGetCaptureInfo_v3)
NO_WORK(cudaStreamIsCapturing)
NO_WORK(cudaStreamUpdateCaptureDependencies)
NO_WORK(cudaStreamUpdateCaptureDependencies_v2)
NO_WORK(cudaGraphInstantiateWithParams)
// CUDA refuses a default stream here.
NO_WORK(cudaLaunchCooperativeKernelMultiDevice)
