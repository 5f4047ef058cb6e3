// Whether the GPUs and the driver can run a library's device code.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/toolchain/gpus.h"

// `files` is what fatbin_read returns. The names of the architectures in it, each once.
Strings *device_code_archs(const GPtrArray *files);
// Adds a finding where a GPU can run none of one file's images. `gpus` may be NULL.
void device_code_check(const GPtrArray *files, const Gpus *gpus, Findings *findings);
