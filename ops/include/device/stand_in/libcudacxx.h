// Goes before a library that stands on libcu++. Old releases reach their <cuda/std/cstdint> by a
// relative path, and would miss the one here.
#pragma once

#if __has_include(<cuda/std/version>)
#include <cuda/std/cstdint>
#endif
