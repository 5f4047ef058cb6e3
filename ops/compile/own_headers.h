// The folders of opkiln's own headers that compilers are pointed at.
#pragma once

#include "ops/tensorflow/environment.h"

typedef enum {
  KIT_PREFIX,  // all that a precompiled header reads: the prefix, forwarding and patched headers
  KIT_HOST,    // ops/include/opkiln
  KIT_DEVICE,  // the stand-ins that NVRTC gets
} Kit;

// The folder's path. Its last component is a digest of what it holds.
char *kit_folder(const Caller *caller, const json_t *tensorflow, Kit kit, GError **error);
