// Reads Eigen for a file that nvcc compiles. Under NDEBUG a fixed-size matrix has a trivial default
// constructor, and before C++20 nvcc then refuses Matrix(x, y). So Eigen is read without NDEBUG,
// and with its assertions emptied instead. Layouts and calling conventions stay the same.
#pragma once

#pragma push_macro("NDEBUG")
#pragma push_macro("EIGEN_USE_GPU")
#undef NDEBUG
#ifndef OPKILN_SCALAR_EIGEN  // else the file does not define it ahead of Eigen
#undef EIGEN_USE_GPU
#define EIGEN_USE_GPU
#endif
#ifndef eigen_assert
#define eigen_assert(x) ((void)0)
#endif
#include <Eigen/Core>
#pragma pop_macro("EIGEN_USE_GPU")
#pragma pop_macro("NDEBUG")

#include <assert.h>  // again, so that assert follows NDEBUG
