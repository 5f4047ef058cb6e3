// NumPy's header, with what release 2 took from the C interface of extension modules. Its
// arrayobject.h includes this file under a name that finds NumPy's own, so both are wrapped.
#include_next <numpy/ndarrayobject.h>

#include "../old_names.h"
