// See ndarrayobject.h.
#include_next <numpy/arrayobject.h>

#include "../old_names.h"
