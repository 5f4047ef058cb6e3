// Turns a config.h.in, as CMake, Autoconf or Meson write them, into its header.
#pragma once

#include "base/text.h"

// The header's text. `variables` may be NULL. An option that is not among them is
// off, unless it is the switch for CUDA: that one is on where TensorFlow has CUDA. `automatic` and
// `unset` may be NULL, or collect the names that were so decided.
char *template_render(const char *text, const TextMap *variables, Strings *automatic,
                      Strings *unset);
// Whether a macro only turns CUDA on: USE_CUDA and MYOPS_WITH_GPU, not NO_CUDA or CUDA_FAST_MATH.
gboolean template_is_cuda_switch(const char *name);
// The path of the header that a template stands for.
char *template_header(const char *path);
