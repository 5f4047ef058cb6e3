// The parts of NumPy's C interface that release 2 removed.
#pragma once

#if defined(NPY_2_0_API_VERSION) && !defined(NPY_NO_DEPRECATED_API)

#ifndef NPY_IN_ARRAY
#define NPY_ALIGNED NPY_ARRAY_ALIGNED
#define NPY_CARRAY NPY_ARRAY_CARRAY
#define NPY_CONTIGUOUS NPY_ARRAY_C_CONTIGUOUS
#define NPY_C_CONTIGUOUS NPY_ARRAY_C_CONTIGUOUS
#define NPY_FORCECAST NPY_ARRAY_FORCECAST
#define NPY_F_CONTIGUOUS NPY_ARRAY_F_CONTIGUOUS
#define NPY_IN_ARRAY NPY_ARRAY_IN_ARRAY
#define NPY_OUT_ARRAY NPY_ARRAY_OUT_ARRAY
#define NPY_OWNDATA NPY_ARRAY_OWNDATA
#define NPY_WRITEABLE NPY_ARRAY_WRITEABLE
#endif

// These were macros that took any pointer to an array.
#define PyArray_BYTES(array) PyArray_BYTES((PyArrayObject *)(array))
#define PyArray_DATA(array) PyArray_DATA((PyArrayObject *)(array))
#define PyArray_DESCR(array) PyArray_DESCR((PyArrayObject *)(array))
#define PyArray_DIM(array, axis) PyArray_DIM((PyArrayObject *)(array), axis)
#define PyArray_DIMS(array) PyArray_DIMS((PyArrayObject *)(array))
#define PyArray_FLAGS(array) PyArray_FLAGS((PyArrayObject *)(array))
#define PyArray_ITEMSIZE(array) PyArray_ITEMSIZE((PyArrayObject *)(array))
#define PyArray_NDIM(array) PyArray_NDIM((PyArrayObject *)(array))
#define PyArray_STRIDE(array, axis) PyArray_STRIDE((PyArrayObject *)(array), axis)
#define PyArray_STRIDES(array) PyArray_STRIDES((PyArrayObject *)(array))
#define PyArray_TYPE(array) PyArray_TYPE((PyArrayObject *)(array))

#endif
