// Finds what an #include means: a file to inline, or a name for the compiler.
#pragma once

#include "ops/source/skim.h"

typedef struct {
  char *name;             // after any bridge
  char *path;             // the file to inline, or NULL
  const char *bridge;     // why the name was changed, or NULL
  gboolean foreign;       // `path` is one of the framework's headers with device code
  gboolean of_framework;  // the name belongs to the framework or to a library that it bundles
  gboolean installed;     // the project names it, and the framework's include folder has it
} Header;

// `spelled` has its quotes or angle brackets.
Header headers_find(Snapshot *snapshot, const SkimOptions *options, gboolean cuda,
                    const SourceFile *includer, const char *spelled);
void headers_clear(Header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, headers_clear)
