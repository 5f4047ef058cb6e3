// The GPU's built-in functions, for a host compiler. A __host__ __device__ function may name one on
// a path that the host never takes, so each compiles and links, and aborts if it is called.
//
// Each is a template whose parameters need a conversion. So it cannot clash with a function of the
// same name in the user's code or in a real header, and it loses to any such function that fits.
// What nvcc can also run on the host is absent, unless CUDA's own header gives it to any compiler.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <type_traits>

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

namespace opkiln {

[[noreturn]] inline __attribute__((visibility("hidden"))) void called_on_host(const char *name) {
  fprintf(stderr, "opkiln: host code called %s, which exists only on the GPU\n", name);
  abort();
}

// Takes any argument.
struct Any {
  Any() = default;
  template <class T>
  Any(const T &) {}
};

// T, if it is one of CUDA's narrow floats.
template <class T>
using IfNarrow =
    typename std::enable_if<std::is_same<T, __half>::value || std::is_same<T, __half2>::value ||
                                std::is_same<T, __nv_bfloat16>::value ||
                                std::is_same<T, __nv_bfloat162>::value,
                            T>::type;

// What a shuffle gives for a T: small integers become int.
template <class T, bool = std::is_integral<T>::value || std::is_enum<T>::value>
struct Shuffled {
  using type = T;
};
template <class T>
struct Shuffled<T, true> {
  using type = decltype(+T());
};

// T, if it is no class, or one of CUDA's. A user's overload for a base class must not lose.
template <class T, class = void>
struct Builtin : std::enable_if<!std::is_class<T>::value || std::is_same<T, float2>::value ||
                                    std::is_same<T, float4>::value,
                                T> {};
template <class T>
struct Builtin<T, decltype(void(sizeof(IfNarrow<T> *)))> {
  using type = T;
};

}  // namespace opkiln

// Nothing defines these on the host, and weak references to them still link.
extern "C" {
extern const uint3 threadIdx __attribute__((weak)), blockIdx __attribute__((weak));
extern const dim3 blockDim __attribute__((weak)), gridDim __attribute__((weak));
extern const int warpSize __attribute__((weak));
}

#define OPKILN_ABORTS(name) \
  { ::opkiln::called_on_host(#name); }
#define OPKILN_REST opkiln::Any = {}, opkiln::Any = {}, opkiln::Any = {}
#define OPKILN_GIVES(Result, name) \
  template <class R = Result>      \
  R name(opkiln::Any = {}, OPKILN_REST) OPKILN_ABORTS(name)
#define OPKILN_ROUNDS(Result, name) \
  OPKILN_GIVES(Result, name##_rd)   \
  OPKILN_GIVES(Result, name##_rn)   \
  OPKILN_GIVES(Result, name##_ru)   \
  OPKILN_GIVES(Result, name##_rz)
#define OPKILN_PACKED(name) OPKILN_GIVES(unsigned, name##2) OPKILN_GIVES(unsigned, name##4)

// glibc declares these and does not export them.
#define OPKILN_FAST(Result, name, ...) \
  extern "C" inline Result name(__VA_ARGS__) noexcept OPKILN_ABORTS(name)
OPKILN_FAST(float, __cosf, float)
OPKILN_FAST(float, __expf, float)
OPKILN_FAST(float, __exp10f, float)
OPKILN_FAST(float, __logf, float)
OPKILN_FAST(float, __log10f, float)
OPKILN_FAST(float, __log2f, float)
OPKILN_FAST(float, __sinf, float)
OPKILN_FAST(float, __tanf, float)
OPKILN_FAST(float, __tanhf, float)
OPKILN_FAST(float, __powf, float, float)
OPKILN_FAST(void, __sincosf, float, float *, float *)

// Users have functions of these names too, so these take only what CUDA's take.
#define OPKILN_EXACT(Result, name, ...) \
  template <class = void>               \
  Result name(__VA_ARGS__) OPKILN_ABORTS(name)
#define OPKILN_NORMS(T, f)                  \
  OPKILN_EXACT(T, cyl_bessel_i0##f, T)      \
  OPKILN_EXACT(T, cyl_bessel_i1##f, T)      \
  OPKILN_EXACT(T, fdivide##f, T, T)         \
  OPKILN_EXACT(T, norm##f, int, const T *)  \
  OPKILN_EXACT(T, norm3d##f, T, T, T)       \
  OPKILN_EXACT(T, norm4d##f, T, T, T, T)    \
  OPKILN_EXACT(T, rhypot##f, T, T)          \
  OPKILN_EXACT(T, rnorm##f, int, const T *) \
  OPKILN_EXACT(T, rnorm3d##f, T, T, T)      \
  OPKILN_EXACT(T, rnorm4d##f, T, T, T, T)
OPKILN_NORMS(double, )
OPKILN_NORMS(float, f)

// Functions that give what their first argument points at.
#define OPKILN_READS(name) \
  template <class T>       \
  typename opkiln::Builtin<T>::type name(const volatile T *, OPKILN_REST) OPKILN_ABORTS(name)
#define OPKILN_ATOMIC(name) \
  OPKILN_READS(name) OPKILN_READS(name##_block) OPKILN_READS(name##_system)
OPKILN_ATOMIC(atomicAdd)
OPKILN_ATOMIC(atomicAnd)
OPKILN_ATOMIC(atomicCAS)
OPKILN_ATOMIC(atomicDec)
OPKILN_ATOMIC(atomicExch)
OPKILN_ATOMIC(atomicInc)
OPKILN_ATOMIC(atomicMax)
OPKILN_ATOMIC(atomicMin)
OPKILN_ATOMIC(atomicOr)
OPKILN_ATOMIC(atomicSub)
OPKILN_ATOMIC(atomicXor)

// These also load vectors and Eigen's narrow floats.
#define OPKILN_LOADS(name) \
  template <class T>       \
  T name(const volatile T *, OPKILN_REST) OPKILN_ABORTS(name)
OPKILN_LOADS(__ldca)
OPKILN_LOADS(__ldcg)
OPKILN_LOADS(__ldcs)
OPKILN_LOADS(__ldcv)
OPKILN_LOADS(__ldg)
OPKILN_LOADS(__ldlu)

// Functions that give the type of the value that they pass among threads. The opkiln__ ones stand
// for those that CUDA has removed; see warp.h.
#define OPKILN_SHARES(name) \
  template <class T>        \
  typename opkiln::Shuffled<T>::type name(opkiln::Any, T, OPKILN_REST) OPKILN_ABORTS(name)
#define OPKILN_SHUFFLE(name) \
  OPKILN_SHARES(name##_sync) \
  template <class T>         \
  T opkiln##name(T, OPKILN_REST) OPKILN_ABORTS(name)
OPKILN_SHUFFLE(__shfl)
OPKILN_SHUFFLE(__shfl_down)
OPKILN_SHUFFLE(__shfl_up)
OPKILN_SHUFFLE(__shfl_xor)
OPKILN_SHARES(__reduce_add_sync)
OPKILN_SHARES(__reduce_max_sync)
OPKILN_SHARES(__reduce_min_sync)
OPKILN_GIVES(int, opkiln__all)
OPKILN_GIVES(int, opkiln__any)
OPKILN_GIVES(unsigned, opkiln__ballot)

// Dot products give the type of their sum.
#define OPKILN_SUMS(name) \
  template <class T>      \
  typename opkiln::Shuffled<T>::type name(opkiln::Any, opkiln::Any, T) OPKILN_ABORTS(name)
OPKILN_SUMS(__dp2a_hi)
OPKILN_SUMS(__dp2a_lo)
OPKILN_SUMS(__dp4a)

// Textures and surfaces give the type that the call names.
#define OPKILN_FETCHES(name) \
  template <class T = void>  \
  T name(OPKILN_REST, OPKILN_REST, OPKILN_REST) OPKILN_ABORTS(name)
#define OPKILN_TEXTURE(shape)       \
  OPKILN_FETCHES(tex##shape)        \
  OPKILN_FETCHES(tex##shape##Grad)  \
  OPKILN_FETCHES(tex##shape##Lod)   \
  OPKILN_FETCHES(surf##shape##read) \
  OPKILN_FETCHES(surf##shape##write)
OPKILN_TEXTURE(1D)
OPKILN_TEXTURE(1DLayered)
OPKILN_TEXTURE(2D)
OPKILN_TEXTURE(2DLayered)
OPKILN_TEXTURE(3D)
OPKILN_TEXTURE(Cubemap)
OPKILN_TEXTURE(CubemapLayered)
OPKILN_FETCHES(tex1Dfetch)
OPKILN_FETCHES(tex2Dgather)

// Functions of one result type.
OPKILN_GIVES(int, __all_sync)
OPKILN_GIVES(int, __any_sync)
OPKILN_GIVES(int, __clz)
OPKILN_GIVES(int, __clzll)
OPKILN_GIVES(int, __double2hiint)
OPKILN_ROUNDS(int, __double2int)
OPKILN_GIVES(int, __double2loint)
OPKILN_GIVES(int, __ffs)
OPKILN_GIVES(int, __ffsll)
OPKILN_ROUNDS(int, __float2int)
OPKILN_GIVES(int, __float_as_int)
OPKILN_GIVES(int, __mul24)
OPKILN_GIVES(int, __mulhi)
OPKILN_GIVES(int, __popc)
OPKILN_GIVES(int, __popcll)
OPKILN_GIVES(int, __rhadd)
OPKILN_GIVES(int, __syncthreads_and)
OPKILN_GIVES(int, __syncthreads_count)
OPKILN_GIVES(int, __syncthreads_or)
OPKILN_GIVES(int, __uni_sync)
OPKILN_GIVES(unsigned, __activemask)
OPKILN_GIVES(unsigned, __ballot_sync)
OPKILN_GIVES(unsigned, __clusterDimIsSpecified)
OPKILN_GIVES(unsigned, __clusterRelativeBlockRank)
OPKILN_GIVES(unsigned, __clusterSizeInBlocks)
OPKILN_GIVES(unsigned, __cluster_query_shared_rank)
OPKILN_GIVES(unsigned, __fns)
OPKILN_GIVES(unsigned, __isClusterShared)
OPKILN_GIVES(unsigned, __isCtaShared)
OPKILN_GIVES(unsigned, __reduce_and_sync)
OPKILN_GIVES(unsigned, __reduce_or_sync)
OPKILN_GIVES(unsigned, __reduce_xor_sync)
OPKILN_GIVES(unsigned, __brev)
OPKILN_GIVES(unsigned, __byte_perm)
OPKILN_ROUNDS(unsigned, __double2uint)
OPKILN_ROUNDS(unsigned, __float2uint)
OPKILN_GIVES(unsigned, __float_as_uint)
OPKILN_GIVES(unsigned, __funnelshift_l)
OPKILN_GIVES(unsigned, __funnelshift_lc)
OPKILN_GIVES(unsigned, __funnelshift_r)
OPKILN_GIVES(unsigned, __funnelshift_rc)
OPKILN_GIVES(unsigned, __isConstant)
OPKILN_GIVES(unsigned, __isGlobal)
OPKILN_GIVES(unsigned, __isGridConstant)
OPKILN_GIVES(unsigned, __isLocal)
OPKILN_GIVES(unsigned, __isShared)
OPKILN_GIVES(unsigned, __match_all_sync)
OPKILN_GIVES(unsigned, __match_any_sync)
OPKILN_GIVES(unsigned, __sad)
OPKILN_GIVES(unsigned, __uhadd)
OPKILN_GIVES(unsigned, __umul24)
OPKILN_GIVES(unsigned, __umulhi)
OPKILN_GIVES(unsigned, __urhadd)
OPKILN_GIVES(unsigned, __usad)
OPKILN_PACKED(__vabs)
OPKILN_PACKED(__vabsdiffs)
OPKILN_PACKED(__vabsdiffu)
OPKILN_PACKED(__vabsss)
OPKILN_PACKED(__vadd)
OPKILN_PACKED(__vaddss)
OPKILN_PACKED(__vaddus)
OPKILN_PACKED(__vavgs)
OPKILN_PACKED(__vavgu)
OPKILN_PACKED(__vcmpeq)
OPKILN_PACKED(__vcmpges)
OPKILN_PACKED(__vcmpgeu)
OPKILN_PACKED(__vcmpgts)
OPKILN_PACKED(__vcmpgtu)
OPKILN_PACKED(__vcmples)
OPKILN_PACKED(__vcmpleu)
OPKILN_PACKED(__vcmplts)
OPKILN_PACKED(__vcmpltu)
OPKILN_PACKED(__vcmpne)
OPKILN_PACKED(__vhaddu)
OPKILN_PACKED(__vmaxs)
OPKILN_PACKED(__vmaxu)
OPKILN_PACKED(__vmins)
OPKILN_PACKED(__vminu)
OPKILN_PACKED(__vneg)
OPKILN_PACKED(__vnegss)
OPKILN_PACKED(__vsads)
OPKILN_PACKED(__vsadu)
OPKILN_PACKED(__vseteq)
OPKILN_PACKED(__vsetges)
OPKILN_PACKED(__vsetgeu)
OPKILN_PACKED(__vsetgts)
OPKILN_PACKED(__vsetgtu)
OPKILN_PACKED(__vsetles)
OPKILN_PACKED(__vsetleu)
OPKILN_PACKED(__vsetlts)
OPKILN_PACKED(__vsetltu)
OPKILN_PACKED(__vsetne)
OPKILN_PACKED(__vsub)
OPKILN_PACKED(__vsubss)
OPKILN_PACKED(__vsubus)
OPKILN_ROUNDS(long long, __double2ll)
OPKILN_GIVES(long long, __double_as_longlong)
OPKILN_ROUNDS(long long, __float2ll)
OPKILN_GIVES(long long, __mul64hi)
OPKILN_GIVES(long long, clock64)
OPKILN_GIVES(unsigned long long, __brevll)
OPKILN_ROUNDS(unsigned long long, __double2ull)
OPKILN_ROUNDS(unsigned long long, __float2ull)
OPKILN_GIVES(unsigned long long, __umul64hi)
OPKILN_GIVES(size_t, __cvta_generic_to_constant)
OPKILN_GIVES(size_t, __cvta_generic_to_global)
OPKILN_GIVES(size_t, __cvta_generic_to_grid_constant)
OPKILN_GIVES(size_t, __cvta_generic_to_local)
OPKILN_GIVES(size_t, __cvta_generic_to_shared)
OPKILN_ROUNDS(float, __double2float)
OPKILN_ROUNDS(float, __fadd)
OPKILN_ROUNDS(float, __fdiv)
OPKILN_GIVES(float, __fdividef)
OPKILN_ROUNDS(float, __fmaf_ieee)
OPKILN_ROUNDS(float, __fmaf)
OPKILN_ROUNDS(float, __fmul)
OPKILN_ROUNDS(float, __frcp)
OPKILN_GIVES(float, __frsqrt_rn)
OPKILN_ROUNDS(float, __fsqrt)
OPKILN_ROUNDS(float, __fsub)
OPKILN_ROUNDS(float, __int2float)
OPKILN_GIVES(float, __int_as_float)
OPKILN_ROUNDS(float, __ll2float)
OPKILN_GIVES(float, __saturatef)
OPKILN_ROUNDS(float, __uint2float)
OPKILN_GIVES(float, __uint_as_float)
OPKILN_ROUNDS(float, __ull2float)
OPKILN_ROUNDS(double, __dadd)
OPKILN_ROUNDS(double, __ddiv)
OPKILN_ROUNDS(double, __dmul)
OPKILN_ROUNDS(double, __drcp)
OPKILN_ROUNDS(double, __dsqrt)
OPKILN_ROUNDS(double, __dsub)
OPKILN_ROUNDS(double, __fma)
OPKILN_GIVES(double, __hiloint2double)
OPKILN_GIVES(double, __int2double_rn)
OPKILN_ROUNDS(double, __ll2double)
OPKILN_GIVES(double, __longlong_as_double)
OPKILN_GIVES(double, __uint2double_rn)
OPKILN_ROUNDS(double, __ull2double)
OPKILN_GIVES(dim3, __clusterDim)
OPKILN_GIVES(dim3, __clusterGridDimInClusters)
OPKILN_GIVES(dim3, __clusterIdx)
OPKILN_GIVES(dim3, __clusterRelativeBlockIdx)
OPKILN_GIVES(void *, __cluster_map_shared_rank)
OPKILN_GIVES(void *, __cvta_constant_to_generic)
OPKILN_GIVES(void *, __cvta_global_to_generic)
OPKILN_GIVES(void *, __cvta_grid_constant_to_generic)
OPKILN_GIVES(void *, __cvta_local_to_generic)
OPKILN_GIVES(void *, __cvta_shared_to_generic)
OPKILN_GIVES(void, __barrier_sync)
OPKILN_GIVES(void, __barrier_sync_count)
OPKILN_GIVES(void, __brkpt)
OPKILN_GIVES(void, __cluster_barrier_arrive)
OPKILN_GIVES(void, __cluster_barrier_arrive_relaxed)
OPKILN_GIVES(void, __cluster_barrier_wait)
OPKILN_GIVES(void, __nanosleep)
OPKILN_GIVES(void, __pipeline_arrive_on)
OPKILN_GIVES(void, __pipeline_commit)
OPKILN_GIVES(void, __pipeline_memcpy_async)
OPKILN_GIVES(void, __pipeline_wait_prior)
OPKILN_GIVES(void, __prof_trigger)
OPKILN_GIVES(void, __stcg)
OPKILN_GIVES(void, __stcs)
OPKILN_GIVES(void, __stwb)
OPKILN_GIVES(void, __stwt)
OPKILN_GIVES(void, __syncthreads)
OPKILN_GIVES(void, __syncwarp)
OPKILN_GIVES(void, __threadfence)
OPKILN_GIVES(void, __threadfence_block)
OPKILN_GIVES(void, __threadfence_cluster)
OPKILN_GIVES(void, __threadfence_system)
OPKILN_GIVES(void, __trap)

// Those of cuda_fp16.h and cuda_bf16.h. Which of them a host compiler gets depends on the release.
OPKILN_GIVES(bool, __hbeq2)
OPKILN_GIVES(bool, __hbequ2)
OPKILN_GIVES(bool, __hbge2)
OPKILN_GIVES(bool, __hbgeu2)
OPKILN_GIVES(bool, __hbgt2)
OPKILN_GIVES(bool, __hbgtu2)
OPKILN_GIVES(bool, __hble2)
OPKILN_GIVES(bool, __hbleu2)
OPKILN_GIVES(bool, __hblt2)
OPKILN_GIVES(bool, __hbltu2)
OPKILN_GIVES(bool, __hbne2)
OPKILN_GIVES(bool, __hbneu2)
OPKILN_GIVES(bool, __heq)
OPKILN_GIVES(bool, __hequ)
OPKILN_GIVES(bool, __hge)
OPKILN_GIVES(bool, __hgeu)
OPKILN_GIVES(bool, __hgt)
OPKILN_GIVES(bool, __hgtu)
OPKILN_GIVES(bool, __hisnan)
OPKILN_GIVES(bool, __hle)
OPKILN_GIVES(bool, __hleu)
OPKILN_GIVES(bool, __hlt)
OPKILN_GIVES(bool, __hltu)
OPKILN_GIVES(bool, __hne)
OPKILN_GIVES(bool, __hneu)
OPKILN_ROUNDS(int, __bfloat162int)
OPKILN_ROUNDS(int, __half2int)
OPKILN_GIVES(int, __hisinf)
OPKILN_ROUNDS(unsigned, __bfloat162uint)
OPKILN_ROUNDS(unsigned, __half2uint)
OPKILN_GIVES(unsigned, __heq2_mask)
OPKILN_GIVES(unsigned, __hequ2_mask)
OPKILN_GIVES(unsigned, __hge2_mask)
OPKILN_GIVES(unsigned, __hgeu2_mask)
OPKILN_GIVES(unsigned, __hgt2_mask)
OPKILN_GIVES(unsigned, __hgtu2_mask)
OPKILN_GIVES(unsigned, __hle2_mask)
OPKILN_GIVES(unsigned, __hleu2_mask)
OPKILN_GIVES(unsigned, __hlt2_mask)
OPKILN_GIVES(unsigned, __hltu2_mask)
OPKILN_GIVES(unsigned, __hne2_mask)
OPKILN_GIVES(unsigned, __hneu2_mask)
OPKILN_ROUNDS(short, __bfloat162short)
OPKILN_GIVES(short, __bfloat16_as_short)
OPKILN_ROUNDS(short, __half2short)
OPKILN_GIVES(short, __half_as_short)
OPKILN_ROUNDS(unsigned short, __bfloat162ushort)
OPKILN_GIVES(unsigned short, __bfloat16_as_ushort)
OPKILN_ROUNDS(unsigned short, __half2ushort)
OPKILN_GIVES(unsigned short, __half_as_ushort)
OPKILN_ROUNDS(long long, __bfloat162ll)
OPKILN_ROUNDS(long long, __half2ll)
OPKILN_ROUNDS(unsigned long long, __bfloat162ull)
OPKILN_ROUNDS(unsigned long long, __half2ull)
OPKILN_GIVES(float2, __bfloat1622float2)
OPKILN_GIVES(__half, __high2half)
OPKILN_ROUNDS(__half, __int2half)
OPKILN_ROUNDS(__half, __ll2half)
OPKILN_GIVES(__half, __low2half)
OPKILN_ROUNDS(__half, __short2half)
OPKILN_GIVES(__half, __short_as_half)
OPKILN_ROUNDS(__half, __uint2half)
OPKILN_ROUNDS(__half, __ull2half)
OPKILN_ROUNDS(__half, __ushort2half)
OPKILN_GIVES(__half, __ushort_as_half)
OPKILN_GIVES(__half2, __half2half2)
OPKILN_GIVES(__half2, __halves2half2)
OPKILN_GIVES(__half2, __high2half2)
OPKILN_GIVES(__half2, __highs2half2)
OPKILN_GIVES(__half2, __low2half2)
OPKILN_GIVES(__half2, __lows2half2)
OPKILN_GIVES(__nv_bfloat16, __high2bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __int2bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __ll2bfloat16)
OPKILN_GIVES(__nv_bfloat16, __low2bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __short2bfloat16)
OPKILN_GIVES(__nv_bfloat16, __short_as_bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __uint2bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __ull2bfloat16)
OPKILN_ROUNDS(__nv_bfloat16, __ushort2bfloat16)
OPKILN_GIVES(__nv_bfloat16, __ushort_as_bfloat16)
OPKILN_GIVES(__nv_bfloat162, __bfloat162bfloat162)
OPKILN_GIVES(__nv_bfloat162, __float22bfloat162_rn)
OPKILN_GIVES(__nv_bfloat162, __halves2bfloat162)
OPKILN_GIVES(__nv_bfloat162, __high2bfloat162)
OPKILN_GIVES(__nv_bfloat162, __highs2bfloat162)
OPKILN_GIVES(__nv_bfloat162, __low2bfloat162)
OPKILN_GIVES(__nv_bfloat162, __lows2bfloat162)

// Those that give the type of their first argument.
#define OPKILN_KEEPS(name) \
  template <class T>       \
  opkiln::IfNarrow<T> name(const T &, OPKILN_REST) OPKILN_ABORTS(name)
OPKILN_EXACT(int, __hadd, int, int)
OPKILN_KEEPS(__hadd)
OPKILN_KEEPS(__habs)
OPKILN_KEEPS(__hadd_rn)
OPKILN_KEEPS(__hadd_sat)
OPKILN_KEEPS(__hdiv)
OPKILN_KEEPS(__hfma)
OPKILN_KEEPS(__hfma_relu)
OPKILN_KEEPS(__hfma_sat)
OPKILN_KEEPS(__hmax)
OPKILN_KEEPS(__hmax_nan)
OPKILN_KEEPS(__hmin)
OPKILN_KEEPS(__hmin_nan)
OPKILN_KEEPS(__hmul)
OPKILN_KEEPS(__hmul_rn)
OPKILN_KEEPS(__hmul_sat)
OPKILN_KEEPS(__hneg)
OPKILN_KEEPS(__hsub)
OPKILN_KEEPS(__hsub_rn)
OPKILN_KEEPS(__hsub_sat)
OPKILN_KEEPS(hceil)
OPKILN_KEEPS(hcos)
OPKILN_KEEPS(hexp)
OPKILN_KEEPS(hexp10)
OPKILN_KEEPS(hexp2)
OPKILN_KEEPS(hfloor)
OPKILN_KEEPS(hlog)
OPKILN_KEEPS(hlog10)
OPKILN_KEEPS(hlog2)
OPKILN_KEEPS(hrcp)
OPKILN_KEEPS(hrint)
OPKILN_KEEPS(hrsqrt)
OPKILN_KEEPS(hsin)
OPKILN_KEEPS(hsqrt)
OPKILN_KEEPS(htanh)
OPKILN_KEEPS(htanh_approx)
OPKILN_KEEPS(htrunc)
OPKILN_KEEPS(__h2div)
OPKILN_KEEPS(__habs2)
OPKILN_KEEPS(__hadd2)
OPKILN_KEEPS(__hadd2_rn)
OPKILN_KEEPS(__hadd2_sat)
OPKILN_KEEPS(__hcmadd)
OPKILN_KEEPS(__heq2)
OPKILN_KEEPS(__hequ2)
OPKILN_KEEPS(__hfma2)
OPKILN_KEEPS(__hfma2_relu)
OPKILN_KEEPS(__hfma2_sat)
OPKILN_KEEPS(__hge2)
OPKILN_KEEPS(__hgeu2)
OPKILN_KEEPS(__hgt2)
OPKILN_KEEPS(__hgtu2)
OPKILN_KEEPS(__hisnan2)
OPKILN_KEEPS(__hle2)
OPKILN_KEEPS(__hleu2)
OPKILN_KEEPS(__hlt2)
OPKILN_KEEPS(__hltu2)
OPKILN_KEEPS(__hmax2)
OPKILN_KEEPS(__hmax2_nan)
OPKILN_KEEPS(__hmin2)
OPKILN_KEEPS(__hmin2_nan)
OPKILN_KEEPS(__hmul2)
OPKILN_KEEPS(__hmul2_rn)
OPKILN_KEEPS(__hmul2_sat)
OPKILN_KEEPS(__hne2)
OPKILN_KEEPS(__hneg2)
OPKILN_KEEPS(__hneu2)
OPKILN_KEEPS(__hsub2)
OPKILN_KEEPS(__hsub2_rn)
OPKILN_KEEPS(__hsub2_sat)
OPKILN_KEEPS(__lowhigh2highlow)
OPKILN_KEEPS(h2ceil)
OPKILN_KEEPS(h2cos)
OPKILN_KEEPS(h2exp)
OPKILN_KEEPS(h2exp10)
OPKILN_KEEPS(h2exp2)
OPKILN_KEEPS(h2floor)
OPKILN_KEEPS(h2log)
OPKILN_KEEPS(h2log10)
OPKILN_KEEPS(h2log2)
OPKILN_KEEPS(h2rcp)
OPKILN_KEEPS(h2rint)
OPKILN_KEEPS(h2rsqrt)
OPKILN_KEEPS(h2sin)
OPKILN_KEEPS(h2sqrt)
OPKILN_KEEPS(h2tanh)
OPKILN_KEEPS(h2tanh_approx)
OPKILN_KEEPS(h2trunc)

#undef OPKILN_ABORTS
#undef OPKILN_ATOMIC
#undef OPKILN_EXACT
#undef OPKILN_FAST
#undef OPKILN_FETCHES
#undef OPKILN_GIVES
#undef OPKILN_KEEPS
#undef OPKILN_LOADS
#undef OPKILN_NORMS
#undef OPKILN_PACKED
#undef OPKILN_READS
#undef OPKILN_REST
#undef OPKILN_ROUNDS
#undef OPKILN_SHARES
#undef OPKILN_SHUFFLE
#undef OPKILN_SUMS
#undef OPKILN_TEXTURE
