// Takes the place of TensorFlow's gpu_prim.h, which is cub under another name.
#pragma once

#include "cub.h"
#include "eigen.h"

#ifdef OPKILN_USE_CUB
namespace gpuprim = ::cub;

// TensorFlow tells cub that Eigen's narrow floats are floating-point numbers.
#if CUB_VERSION < 300000
#define OPKILN_NARROW_TRAITS(T) \
  template <>                   \
  struct cub::NumericTraits<T> : cub::BaseTraits<cub::FLOATING_POINT, true, false, uint16_t, T> {}
#else
#define OPKILN_NARROW_TRAITS(T)                                            \
  template <>                                                              \
  inline constexpr bool cuda::is_floating_point_v<T> = true;               \
  template <>                                                              \
  class cuda::std::numeric_limits<T> : public ::std::numeric_limits<T> {}; \
  template <>                                                              \
  struct cub::NumericTraits<T> : cub::BaseTraits<cub::FLOATING_POINT, true, uint16_t, T> {}
#endif
OPKILN_NARROW_TRAITS(Eigen::half);
OPKILN_NARROW_TRAITS(Eigen::bfloat16);
#undef OPKILN_NARROW_TRAITS
#endif
