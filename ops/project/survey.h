// Reads a tree's sources: what each one is, and which headers and libraries it takes.
#pragma once

#include "ops/project/outline.h"
#include "ops/project/tree.h"

#define UNREADABLE "not readable as text"

// One source of a tree.
typedef struct {
  char *path;             // absolute
  char *core;             // see naming_core
  gboolean cuda;          // whether it is CUDA, by its name or its text
  Outline *outline;       // empty where the file was not read
  const char *left_out;   // why no library takes it, as in "left out, with a main()"; or NULL
  Strings *headers;       // the project's files that it includes, generated ones too
  Strings *implied;       // the folders where its "quoted" headers were found
  Strings *includes;      // the folders where its <angled> headers were found
  Strings *templates;     // those of its generated headers
  Strings *libraries;     // what its system headers call for, as after -l
  Strings *switches;      // the macros such as USE_CUDA that it tests and nothing defines
  gboolean lacks_header;  // it includes a header that neither the tree nor the system has
} Member;

// A Member for each of the tree's sources. The `includes` and `defines` are the request's. The
// headers that templates stand for are added to the tree.
GPtrArray *survey_tree(const Tree *tree, const Strings *includes, const Strings *defines);
// Whether it registers an op or a kernel, so that only one library may hold it.
gboolean survey_registers(const Member *member);
