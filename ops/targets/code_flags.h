// The compiler flags that a project may choose, as words_have reads them. They change the code that
// is made, and none of them names a file or a program.
#pragma once

#define HOST_CODE_FLAGS                                                                           \
  "-ffast-math -fno-fast-math -funsafe-math-optimizations -ffinite-math-only "                    \
  "-fno-finite-math-only -fassociative-math -freciprocal-math -fno-signed-zeros -fno-math-errno " \
  "-fno-trapping-math -frounding-math -ffloat-store -ffp-contract=* -fcx-limited-range "          \
  "-fsingle-precision-constant -fwrapv -fsigned-char -funsigned-char -fno-strict-aliasing "       \
  "-fpermissive -fopenmp -fopenmp-simd -msse* -mssse3 -mavx* -mfma -mno-fma -mf16c -mpopcnt "     \
  "-mbmi -mbmi2 -mfpmath=* -march=*"
// A library for this very processor would crash on another one that shares the cache.
#define NATIVE_FLAG "-march=native"
#define DEVICE_CODE_FLAGS \
  "--use_fast_math --ftz=* --prec-div=* --prec-sqrt=* --fmad=* --maxrregcount=*"
