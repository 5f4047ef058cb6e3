// What file names say: which files are partners, and what a library is called.
#pragma once

#include "base/text.h"

#define HEADER_SUFFIXES ".h .hh .hpp .hxx .cuh .inc .inl .tcc .ipp"

// Whether a path names an object, an archive or a shared library.
gboolean naming_is_linkable(const char *path);
// What a file's name shares with its partners' and its library's, in lower case without
// separators: "knn" for knn_op.cc, tf_knn_g.cu, KnnKernel.cu.cc and _knn_ops.so alike.
char *naming_core(const char *path);
// The file that `path` is named as a copy of: a.cu for a_old.cu or "a (1).cu"; otherwise NULL.
char *naming_original(const char *path);
// A name for the library of these sources.
char *naming_library(const Strings *sources);
