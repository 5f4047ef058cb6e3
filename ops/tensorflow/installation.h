// An installed TensorFlow, as its files describe it. It is never imported for this.
#pragma once

#include "ops/caller.h"

// Below `include`: the CUDA headers that GPU builds carry.
#define TENSORFLOW_CUDA_FOLDER "third_party/gpus/cuda"

typedef struct {
  char *version;       // "0.0.0" where it is unknown
  char *folder;        // the Python package
  char *include;       // its folder of headers
  Strings *includes;   // that one first, then the others that its headers need
  char *framework;     // the path of libtensorflow_framework
  Strings *libraries;  // that one first, then the others that ops may bind to
  char *identity;      // a digest of all that a build depends on
  int abi;             // its _GLIBCXX_USE_CXX11_ABI
  int standard;        // its C++ standard: 14, 17...
  int cuda_major;      // the CUDA release that it was built with; 0 for a CPU-only build
  Strings *features;   // the names, from kFeatures, of those that it has
} TensorFlow;
SCHEMA_DECLARE(TensorFlow, tensorflow)

TensorFlow *tensorflow_find(const Caller *caller, const Python *python, GError **error);
// The requirement that installs it again, as "tensorflow==2.22.0"; NULL where pip did not install
// it.
char *tensorflow_requirement(const TensorFlow *tensorflow);
