// cuda_pipeline.h and cuda_awbarrier.h. Under NVRTC they declare uint64_t themselves, as long long,
// so theirs gets another name.
#pragma once

#define uint64_t opkiln_pipeline_uint64_t
#define uintptr_t opkiln_pipeline_uintptr_t
#include_next <cuda_pipeline.h>
#undef uint64_t
#undef uintptr_t
