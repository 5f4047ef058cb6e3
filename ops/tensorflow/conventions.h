// The names by which a project shows its use of TensorFlow. Lists are as words_have reads them.
#pragma once

// The headers of TensorFlow and of the libraries that it bundles.
#define TENSORFLOW_HEADERS                                                            \
  "tensorflow/* third_party/eigen3/* Eigen/* unsupported/Eigen/* absl/* tsl/* xla/* " \
  "google/protobuf/*"
// The names under which TensorFlow's own build finds CUDA's headers.
#define TENSORFLOW_CUDA_HEADERS "third_party/gpus/* cuda/include/*"
// The headers of its test runner, and of its helpers for testing a kernel.
#define TENSORFLOW_TEST_HEADERS "tensorflow/core/platform/test*"
#define TENSORFLOW_KERNEL_TEST_HEADERS "tensorflow/core/kernels/ops_testutil.h"

// The macro that is 1 in a build with GPU kernels.
#define TENSORFLOW_GPU_MACRO "GOOGLE_CUDA"
// The macros that register an op or a kernel, and how the paths of their headers start.
#define TENSORFLOW_REGISTERING_MACROS "REGISTER_OP REGISTER_KERNEL_BUILDER"
#define TENSORFLOW_OP_HEADER_PREFIX "tensorflow/core/framework/op"
// Macros that stand for `inline`.
#define TENSORFLOW_INLINE_MACROS "EIGEN_STRONG_INLINE"

// Its shared libraries, without "lib" and ".so".
#define TENSORFLOW_LIBRARY_NAMES "tensorflow_framework tensorflow tensorflow_cc _pywrap*"
// The Python function that loads a library of ops.
#define TENSORFLOW_LOADER "load_op_library"

// Words that mark a file as TensorFlow's: tf_X.cpp, tensorflow_X.so, libX_tf.so.
#define TENSORFLOW_FILE_PREFIXES "tf tensorflow"
#define TENSORFLOW_FILE_SUFFIXES "tf"
// What the name of a gradient adds to its op's, in lower case: WarpGrad for Warp.
#define TENSORFLOW_GRADIENT_SUFFIXES "grad gradient backward backprop bwd"
