// Which device code runs on which GPU and driver. An architecture's name is sm_N for machine code
// or compute_N for PTX. After it, `a` means that GPU alone, and `f` its family.
#pragma once

#include "ops/toolchain/device_compiler.h"

// 90, of sm_90a.
int archs_number(const char *name);
gboolean archs_is_ptx(const char *name);
// The name for what a user wrote, such as "8.6" or "sm86"; NULL with an error where it is none.
char *archs_parse(const char *word, GError **error);
// Sorts names by their numbers.
void archs_sort(Strings *names);

// Whether the code called `image` runs on a GPU of compute capability `gpu`, as 90.
gboolean archs_runs_on(const char *image, int gpu);
// Whether it runs wherever the code called `wanted` would.
gboolean archs_covers(const char *image, const char *wanted);
// The oldest driver that compiles PTX of this version, as Gpus gives a driver: 12090.
int archs_driver_for_ptx(int major, int minor);
// Whether a driver runs machine code, and the runtime, of CUDA's release `major`.
gboolean archs_driver_runs_release(int driver, int major);
// NVIDIA's own number for the oldest driver that does, as 525; 0 for an unknown release.
int archs_oldest_driver(int major);
// Whether a driver loads the code called `image` from a compiler of `release`, numbered alike.
gboolean archs_driver_loads(int driver, const char *image, int release);

// The images that `compiler` makes for `wanted`. An empty `wanted` gets portable PTX. Unless the
// user `named` them, a GPU that the compiler does not know gets the nearest code that runs on it.
Strings *archs_images(const Strings *wanted, gboolean named, const DeviceCompiler *compiler,
                      GError **error);
