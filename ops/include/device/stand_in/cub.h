// Takes the place of every header of cub. It reads those parts of the thread, warp and block levels
// that the view names. The device level is host code, which NVRTC cannot read.
#pragma once

#ifdef OPKILN_USE_CUB

#include "libcudacxx.h"
#include "std_for_libraries.h"

// clang-format off
#include <cuda_fp16.h>
#include <cub/thread/thread_load.cuh>
#include <cub/thread/thread_operators.cuh>
#include <cub/thread/thread_store.cuh>
#include <cub/util_math.cuh>
#include <cub/util_ptx.cuh>
// clang-format on

#ifdef OPKILN_USE_CUB_ADJACENT
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#endif
#ifdef OPKILN_USE_CUB_EXCHANGE
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_shuffle.cuh>
#if __has_include(<cub/warp/warp_exchange.cuh>)
#include <cub/warp/warp_exchange.cuh>
#endif
#endif
#ifdef OPKILN_USE_CUB_HISTOGRAM
#include <cub/block/block_histogram.cuh>
#endif
#ifdef OPKILN_USE_CUB_LOAD
#include <cub/block/block_load.cuh>
#include <cub/iterator/cache_modified_input_iterator.cuh>
#if __has_include(<cub/warp/warp_load.cuh>)
#include <cub/warp/warp_load.cuh>
#endif
#endif
#ifdef OPKILN_USE_CUB_MERGE_SORT
#include <cub/block/block_merge_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#endif
#ifdef OPKILN_USE_CUB_RADIX
#include <cub/block/block_radix_sort.cuh>
#endif
#ifdef OPKILN_USE_CUB_REDUCE
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#endif
#ifdef OPKILN_USE_CUB_RUN_LENGTH
#include <cub/block/block_run_length_decode.cuh>
#endif
#ifdef OPKILN_USE_CUB_SCAN
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#endif
#ifdef OPKILN_USE_CUB_STORE
#include <cub/block/block_store.cuh>
#if __has_include(<cub/warp/warp_store.cuh>)
#include <cub/warp/warp_store.cuh>
#endif
#endif

#endif
