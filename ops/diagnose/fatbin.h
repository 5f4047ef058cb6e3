// The GPU code in a library, held against GPUs and a driver.
#pragma once

#include "ops/elf/elf_file.h"

// Adds the architectures in a .nv_fatbin section to `archs`, as "sm_90" or "compute_80", and a
// finding where one of `gpus` (as target_gpus gives them; may be NULL) can run none of them.
void fatbin_check(const char *bytes, size_t size, const json_t *gpus, Strings *archs,
                  json_t *findings);
// Likewise for a library.
void fatbin_check_library(ElfFile *library, const json_t *gpus, Strings *archs, json_t *findings);
