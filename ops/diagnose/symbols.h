// Says why symbols do not resolve, from the nearest ones that TensorFlow does export.
#pragma once

#include "ops/diagnose/loader.h"

// Adds a finding for each cause behind `missing`. The loader need not have a library.
void symbols_explain(Loader *loader, const Strings *missing, json_t *findings);
// Whether a symbol is one of the CUDA runtime's, by its name.
gboolean symbols_is_cuda(const char *symbol);
// Likewise for the GPU driver.
gboolean symbols_is_driver(const char *symbol);
#define DRIVER_SONAME "libcuda.so.1"
