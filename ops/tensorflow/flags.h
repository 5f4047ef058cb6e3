// The compiler flags that TensorFlow's headers need, and the flags of a script that they replace.
#pragma once

#include "ops/source/skim.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/installation.h"

// opkiln sets these macros to suit the caller's TensorFlow, whatever a script says.
#define TENSORFLOW_ABI_MACRO "_GLIBCXX_USE_CXX11_ABI"
#define TENSORFLOW_OWN_MACROS TENSORFLOW_GPU_MACRO " EIGEN_MAX_ALIGN_BYTES"

// How much of TensorFlow opkiln/prefix.h includes. Each kind has its own precompiled header.
typedef enum {
  PREFIX_CPU,
  PREFIX_GPU,          // with Eigen's GPU device
  PREFIX_GPU_HELPERS,  // with StreamExecutor too
} PrefixKind;

// Appends the -D flags that every file needs.
void tensorflow_add_flags(const TensorFlow *tensorflow, gboolean gpu, Strings *flags);
// Likewise, for NVRTC and the stand-in headers.
void tensorflow_add_device_flags(const TensorFlow *tensorflow, Strings *flags);
// Appends the flags that choose a kind of prefix.
void tensorflow_add_prefix_flags(PrefixKind kind, Strings *flags);
// What the prefix for these flags is called in progress messages.
const char *tensorflow_prefix_title(const Strings *flags);
// The flags of the prefix on which that for `flags` is a layer; NULL where it is none.
Strings *tensorflow_base_flags(const Strings *flags);
// The kind of prefix that a source asks for.
PrefixKind tensorflow_prefix_kind(const Skim *skim, gboolean has_cuda);
// Appends the further flags that must hold before the prefix in one source, whose -D flags are
// `defines`. Returns whether the prefix may be forced ahead of that source.
gboolean tensorflow_add_source_flags(const Skim *skim, const Strings *defines, Strings *flags);
// Appends TF_MAJOR_VERSION=2 and its kin.
void tensorflow_add_version_macros(const TensorFlow *tensorflow, Strings *defines);
// Whether a source asks for Eigen's GPU device, and so for CUDA's headers.
gboolean tensorflow_uses_gpu_device(const Skim *skim);
// What nvcc must read ahead of a source for TensorFlow's Eigen to compile; may be "".
char *tensorflow_nvcc_prelude(const TensorFlow *tensorflow, const Skim *skim);
