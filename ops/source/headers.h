// Finds what an #include means: a file to inline, or a name for the compiler.
#pragma once

#include "ops/source/skim.h"

typedef struct {
  char *name;           // after any bridge
  char *path;           // the file to inline, or NULL
  const char *bridge;   // why the name was changed, or NULL
  gboolean foreign;     // `path` is one of TensorFlow's GPU helper headers
  gboolean tensorflow;  // the name belongs to TensorFlow or to a library that it bundles
  gboolean tensorflow_has_it;
} Header;

// `spelled` has its quotes or angle brackets.
Header headers_find(Snapshot *snapshot, const SkimOptions *options, gboolean cuda,
                    const SourceFile *includer, const char *spelled);
// Whether a system header's name belongs to TensorFlow or to a library that it bundles.
gboolean headers_is_tensorflow(const char *name);
void headers_clear(Header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, headers_clear)
