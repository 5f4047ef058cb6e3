// CUDA's template libraries, which stand on libcu++.
#pragma once

#include "cuda_libraries.h"
#include "std_host_only.h"

#pragma nv_diag_suppress 47  // macro redefinitions

// Under NVRTC, libcu++ declares these itself, as long long. Kernels must see the host's.
#define int64_t opkiln_cccl_int64_t
#define uint64_t opkiln_cccl_uint64_t
#define int_least64_t opkiln_cccl_int_least64_t
#define uint_least64_t opkiln_cccl_uint_least64_t
#define int_fast16_t opkiln_cccl_int_fast16_t
#define uint_fast16_t opkiln_cccl_uint_fast16_t
#define int_fast32_t opkiln_cccl_int_fast32_t
#define uint_fast32_t opkiln_cccl_uint_fast32_t
#define int_fast64_t opkiln_cccl_int_fast64_t
#define uint_fast64_t opkiln_cccl_uint_fast64_t
#define intptr_t opkiln_cccl_intptr_t
#define uintptr_t opkiln_cccl_uintptr_t
#define intmax_t opkiln_cccl_intmax_t
#define uintmax_t opkiln_cccl_uintmax_t

#ifdef OPKILN_USE_CURAND
#include <curand_kernel.h>
#endif

#ifdef OPKILN_USE_COOPERATIVE_GROUPS
#include <cooperative_groups.h>
#ifdef OPKILN_USE_GROUP_ALGORITHMS
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#endif
#endif

// cub's thread, warp and block levels. Its device level is host code, which NVRTC cannot read.
#ifdef OPKILN_USE_CUB
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/thread/thread_load.cuh>
#include <cub/thread/thread_operators.cuh>
#include <cub/thread/thread_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
// In older releases this one holds host code, so it must not fail the files that do without it.
#ifdef OPKILN_USE_CUB_LOAD
#include <cub/block/block_load.cuh>
#endif
namespace gpuprim = ::cub;
#endif

#undef int64_t
#undef uint64_t
#undef int_least64_t
#undef uint_least64_t
#undef int_fast16_t
#undef uint_fast16_t
#undef int_fast32_t
#undef uint_fast32_t
#undef int_fast64_t
#undef uint_fast64_t
#undef intptr_t
#undef uintptr_t
#undef intmax_t
#undef uintmax_t

// libcu++ has given some of these other types.
#include "c_constants.h"
#pragma nv_diag_default 47
