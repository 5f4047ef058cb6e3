// The command lines of the host compiler, and what a unit's forced prefix is made with.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

// The flags that tell one precompiled header from another in most builds.
#define FLAG_EIGEN_GPU "-DEIGEN_USE_GPU="
#define FLAG_STREAM_EXECUTOR "-DOPKILN_STREAM_EXECUTOR"

// How one file is compiled.
typedef struct {
  Strings *flags;   // none of them holds a path, so they can be part of a key
  gboolean prefix;  // whether opkiln/prefix.h is forced ahead of it
} Flavour;

Flavour flavour_of_part(const Workshop *workshop, const Part *part);
// The flavour of a file with no defines of its own, which `opkiln warm` precompiles for.
Flavour flavour_plain(const Workshop *workshop, gboolean eigen_gpu, gboolean stream_executor);
void flavour_clear(Flavour *flavour);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flavour, flavour_clear)

// Whether a part cannot be compiled without CUDA's headers.
gboolean flags_need_cuda(const Part *part);
// Whether a part needs OpenMP, and so g++.
gboolean flags_need_openmp(const Part *part);
// Appends the -D flags that TensorFlow's headers need.
void flags_add_tensorflow(const Workshop *workshop, Strings *argv);
// The host compiler with `flags` and the header folders. `search` gets all that it will search.
Strings *flags_command(const Workshop *workshop, const Strings *flags, gboolean host_kit,
                       Strings *search);
// The start of a key's description for a compile with `flags`.
json_t *flags_describe(const Workshop *workshop, const char *what, const Strings *flags);
// A text that differs where the set of CUDA headers does, wherever they are installed.
char *flags_cuda_identity(const json_t *cuda);
