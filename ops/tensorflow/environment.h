// What a library is built for and with, all of it from the caller's environment. Each part is a
// JSON object that is found on first use and belongs to the Target. A probe runs in a child once,
// and its answer is remembered while the files behind it are unchanged.
#pragma once

#include "ops/caller.h"

typedef struct Target Target;

Target *target_new(const Caller *caller);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

// {"executable", "version", "prefix", "sites": [folders], "tensorflow": folder or null,
//  "libstdcxx": the path of the one that it loads}
const json_t *target_python(Target *target, GError **error);

// {"version", "folder", "include", "includes": [all folders that its headers need],
//  "framework": path, "libraries": [framework, then others that ops may bind to], "identity",
//  "abi": 0 or 1, "standard": 11, 14, 17..., "cuda_major": 0 for a CPU-only build,
//  "features": [see ops/tensorflow/bridge_table.h]}
const json_t *target_tensorflow(Target *target, GError **error);

// {"path", "family": "gcc" or "clang", "version", "major", "identity", "includes": [folders],
//  "library_dirs": [folders], "where"}. With `family` NULL it is the request's "cxx", else CXX,
// else the fastest one installed. With a family it fails where the user named another.
const json_t *target_compiler(Target *target, const char *family, GError **error);

// {"includes": [folders], "library_dirs": [folders], "version": as CUDART_VERSION, "where"}
const json_t *target_cuda_headers(Target *target, GError **error);

// {"path", "major", "minor", "archs": [50, ...], "identity", "includes": [folders], "where"}
const json_t *target_nvrtc(Target *target, GError **error);

// {"path", "major", "minor", "archs": [75, ...], "identity", "where"}
const json_t *target_nvcc(Target *target, GError **error);

// {"driver": as cuDriverGetVersion or 0, "gpus": [{"name", "arch": 90}], "problem": text or null}
const json_t *target_gpus(Target *target, GError **error);

// {part: ["candidate: why it was passed over", ...]} for the parts asked for so far, where a part
// is "compiler", "cuda_headers", "nvrtc" or "nvcc".
const json_t *target_passed_over(Target *target);
