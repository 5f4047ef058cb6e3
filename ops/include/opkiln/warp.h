// The warp intrinsics without _sync, which CUDA removed. Views call these in their place. As the
// old ones did, they work among the threads that are active. They are templates so that a source's
// own overload, most often for double, wins over them.
#pragma once

template <class T>
__device__ __forceinline__ T opkiln__shfl(T value, int lane, int width = 32) {
  return __shfl_sync(__activemask(), value, lane, width);
}

template <class T>
__device__ __forceinline__ T opkiln__shfl_up(T value, unsigned delta, int width = 32) {
  return __shfl_up_sync(__activemask(), value, delta, width);
}

template <class T>
__device__ __forceinline__ T opkiln__shfl_down(T value, unsigned delta, int width = 32) {
  return __shfl_down_sync(__activemask(), value, delta, width);
}

template <class T>
__device__ __forceinline__ T opkiln__shfl_xor(T value, int lane_mask, int width = 32) {
  return __shfl_xor_sync(__activemask(), value, lane_mask, width);
}

template <class T>
__device__ __forceinline__ unsigned opkiln__ballot(T predicate) {
  return __ballot_sync(__activemask(), predicate);
}

template <class T>
__device__ __forceinline__ int opkiln__any(T predicate) {
  return __any_sync(__activemask(), predicate);
}

template <class T>
__device__ __forceinline__ int opkiln__all(T predicate) {
  return __all_sync(__activemask(), predicate);
}
