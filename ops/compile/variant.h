// A library in the cache. One key covers the sources, the flags and TensorFlow; each build of it
// with other tools, architectures or system headers is a variant. docs/cache.md gives the format.
#pragma once

#include "ops/compile/action.h"
#include "ops/tensorflow/registration.h"

// The identity of each tool that made a library.
typedef struct {
  CompilerFamily family;
  char *compiler;
  char *cuda;   // see cuda_identity
  char *nvrtc;  // NULL where it was not used
  char *nvcc;   // likewise
} ToolIdentities;

// How a library's work on the default stream is protected.
typedef struct {
  gboolean guarded;    // it registers kernels, all of them through the guard
  gboolean exposed;    // it has kernels without a guard, and work that a fence would cover
  gboolean whole;      // each op is fenced as a whole
  Strings *elsewhere;  // the names of the shared libraries of the user's that register kernels
} Fences;

// What one device compiler made for a library.
typedef struct {
  int release;     // the compiler's, as 12090
  Strings *archs;  // the images
} DeviceCode;
SCHEMA_DECLARE(DeviceCode, device_code)

// NVIDIA's shared libraries that a library needs. See run_path.h.
typedef struct {
  Strings *names;    // their files'
  Strings *folders;  // as its run path has them
  int at;            // the offset in the file of that part of the run path
} CudaLibraries;

typedef struct {
  char *id;  // tells it from the other variants under its key
  Blobs blobs;
  ToolIdentities tools;
  DeviceTool device_compiler;  // nvcc if that took any file
  Strings *archs;              // the images in it
  Strings *serves;             // the Build's `archs`, which those were made for
  GPtrArray *code;             // DeviceCode
  CudaLibraries cuda_libraries;
  gboolean reads_users_files;  // see input_list_has_users_files
  Fences fences;
  Registered registered;
  Strings *notes;        // for the user, again at each hit under -v
  TextMap *ingredients;  // of its key
  TextMap *found;        // see summary_add_found_headers
  char *history;         // the Summary's `history_key`
  char *verified;        // the machine and libstdc++ that it is known to load with; NULL for none
} Variant;
SCHEMA_DECLARE(Variant, variant)

// The Variants in a stored list, which it frees.
GPtrArray *variants_take(json_t *stored);
