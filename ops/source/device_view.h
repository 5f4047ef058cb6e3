// A unit as NVRTC gets it: what its kernels can reach, and nothing else.
#pragma once

#include "ops/source/enrolment.h"
#include "ops/source/skeleton.h"

// `enrolled` holds the host object's Enrolments, and `macros` its reports as "NAME value".
// `defines` are the command line's, as #define lines.
char *device_view_render(const Skeleton *skeleton, const GPtrArray *enrolled, const char *defines,
                         const Strings *macros);
