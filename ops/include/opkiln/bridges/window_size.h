// The GetWindowedOutputSize functions moved to a header of their own. Later the plain ones took the
// place, and the dilation parameter, of those ending in V2.
#pragma once

#include "tensorflow/core/framework/kernel_shape_util.h"

namespace opkiln {

#define OPKILN_WINDOW_SIZE(name)                                \
  template <class... A>                                         \
  auto name(long input, long filter, A... rest)                 \
      ->decltype(tensorflow::name(input, filter, rest...)) {    \
    return tensorflow::name(input, filter, rest...);            \
  }                                                             \
  template <class... A>                                         \
  auto name(long input, long filter, A... rest)                 \
      ->decltype(tensorflow::name(input, filter, 1, rest...)) { \
    return tensorflow::name(input, filter, 1, rest...);         \
  }

OPKILN_WINDOW_SIZE(GetWindowedOutputSize)
OPKILN_WINDOW_SIZE(GetWindowedOutputSizeVerbose)
#undef OPKILN_WINDOW_SIZE

template <class Sizes, class... A>
auto Get3dOutputSize(const Sizes &input, const Sizes &window, A... rest) {
  return tensorflow::Get3dOutputSizeV2(input, window, Sizes{{1, 1, 1}}, rest...);
}

}  // namespace opkiln
