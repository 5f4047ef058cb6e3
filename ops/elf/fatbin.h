// Reads the device code in a library.
#pragma once

#include "ops/elf/elf_file.h"

// One architecture's code.
typedef struct {
  char name[24];             // as "sm_90a", or "compute_80" for PTX
  int ptx_major, ptx_minor;  // the version of its PTX; it means nothing for machine code
} FatbinImage;

// The images in a .nv_fatbin section: for each source file, a GArray of FatbinImage. Those without
// kernels are left out, and so is what cannot be read.
GPtrArray *fatbin_parse(const char *bytes, size_t size);
// Likewise for a library.
GPtrArray *fatbin_read(ElfFile *library);
