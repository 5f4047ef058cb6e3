// CUDA's newer libraries in one kernel, with the host's 64-bit integers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>
#include <cuda.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>

#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/complex>
#include <cuda/std/cstdint>

namespace cg = cooperative_groups;

__device__ int scanned(cg::thread_block_tile<32> tile) { return cg::inclusive_scan(tile, 1); }

__global__ void kernel(float *p, uint64_t *q, CUtensorMap map) {
  static_assert(std::is_same<cuda::std::int64_t, long>::value, "");
  static_assert(sizeof(isnan(1.F)) == 1 && sizeof(pow(1.F, 2)) == 8, "");
  __shared__ float tile[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cg::this_thread_block();
  init(&barrier, 32);
  cuda::memcpy_async(block, tile, p, sizeof tile, barrier);
  barrier.arrive_and_wait();

  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(tile, p, 4, pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();

  __pipeline_memcpy_async(tile, p, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cg::memcpy_async(block, tile, p, sizeof tile);
  cg::wait(block);

  using Reduce = cub::WarpReduce<int64_t>;
  __shared__ Reduce::TempStorage storage;
  cuda::atomic_ref<uint64_t>(*q).fetch_add(Reduce(storage).Sum(q[1]));
  q[2] = static_cast<unsigned __int128>(q[3]) * q[4] >> 64;
  p[0] = scanned(cg::tiled_partition<32>(block)) + float(__nv_fp8_e4m3(tile[1])) +
         abs(cuda::std::complex<float>(p[1], 1)) + __builtin_popcountl(q[5]);
}

void launch(float *p, uint64_t *q) { kernel<<<1, 32>>>(p, q, {}); }

// Only TensorFlow's gpu_prim.h takes this name.
namespace gpuprim {
__inline __device__ void pause() { __asm __volatile("" ::: "memory"); }
}  // namespace gpuprim

// cub.cuh brings these standard headers to host code.
void report(const std::map<int, std::string> &names) { std::cerr << names.size(); }
