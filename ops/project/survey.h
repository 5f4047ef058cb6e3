// Reads a tree's sources: what each one is, and which headers it takes.
#pragma once

#include "ops/project/outline.h"
#include "ops/project/tree.h"
#include "ops/targets/targets.h"

#define UNREADABLE "too large, or not readable as text"
#define PROGRAMS "programs with a main()"
#define TESTS "tests"
#define OUT_OF_FOCUS "far from any op in a large tree"

// One source of a tree.
typedef struct {
  char *path;                // absolute
  char *core;                // see naming_core
  gboolean cuda;             // whether it is CUDA, by its name or its text
  Outline *outline;          // empty where the file was not read
  const char *left_out;      // why no library takes it, as in "left out, with a main()"; or NULL
  const SourceSpec *stated;  // its flags as a build file states them, or NULL
  const char *stated_in;     // that file's path
  Strings *defines;          // otherwise, those of a script's loose macros that it names
  const LooseFlags *loose;   // that script's, or NULL
  Strings *doubtful;         // the names of its doubtful macros that the source names
  TextMap *protos;           // each .proto whose header it includes -> its import root, or NULL
  Strings *headers;          // the project's files that it includes, generated ones too
  Strings *implied;          // the folders where its "quoted" headers were found
  Strings *includes;         // the folders where its <angled> headers were found
  Strings *templates;        // those of its generated headers
  Strings *switches;         // the macros such as USE_CUDA that it tests and nothing defines
  gboolean lacks_header;     // it includes a header that neither the tree nor the system has
} Member;

typedef struct {
  const BuildFiles *build_files;
  const Strings *includes;  // the request's -I folders
  const Strings *defines;   // the request's -D macros, and those that every build has
  const Strings *wanted;    // words for which a source is read even in a large tree; may be NULL
} SurveyOptions;

// A Member for each of the tree's sources. The headers that templates stand for are added to the
// tree.
GPtrArray *survey_tree(const Tree *tree, const SurveyOptions *options);
// The one at `path`, or NULL.
const Member *survey_member(const GPtrArray *members, const char *path);
// Whether it registers an op or a kernel, so that only one library may hold it.
gboolean survey_registers(const Member *member);
