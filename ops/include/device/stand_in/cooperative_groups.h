// cooperative_groups.h, if the view names its namespace.
#pragma once

#ifdef OPKILN_USE_COOPERATIVE_GROUPS
#include "libcudacxx.h"

#include <cooperative_groups.h>
#endif
