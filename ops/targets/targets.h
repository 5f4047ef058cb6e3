// What a project's build files plainly state of its shared libraries. They are read, never run.
#pragma once

#include "ops/compile/spec.h"

// One shared library that a build file makes.
typedef struct {
  // Its name ("ops" for libops.so, "_ops" for _ops.so; NULL where that is not plain), its own files
  // with their flags, and what it links from outside the project.
  LibrarySpec *spec;
  // SourceSpec: the files of the project's other libraries that it links, however indirectly.
  GPtrArray *linked;
  char *script;     // the path of the build file that states it
  int line;         // in that file
  Strings *inputs;  // every build file that was read for it
  char *option;     // the option, off by default, that it is made only with; or NULL
  gboolean whole;   // `spec` lists all of its own files, and they exist
  // What only running the build would tell, a phrase each: "-D TILE has a value that the script
  // computes". Flags for TensorFlow, CUDA and the compiler, which opkiln supplies, are no doubt.
  Strings *doubts;
} Target;

// Flags that a script plainly gives a compiler, for files that it does not plainly name.
typedef struct {
  char *script;      // its path
  Strings *defines;  // NAME or NAME=value
  Strings
      *doubtful;  // the names of macros that it defines under a condition, or to computed values
  Strings *libraries;  // as after -l
} LooseFlags;

typedef struct {
  GPtrArray *targets;  // Target
  GPtrArray *loose;    // LooseFlags
  Strings *unread;     // the paths of build files that compile something, and gave no Target
  const char *model;   // as targets_read got it
} BuildFiles;

// Whether a file of this name may state a library.
gboolean targets_is_script(const char *name);
// `scripts` are paths within `root`, the top of the project. Other files within `root` are read
// where these lead to them. With `gpu`, a project's switches for CUDA count as on. With
// `model`, none is read from a model's folder; see model_folder.h.
BuildFiles *targets_read(const Strings *scripts, const char *root, gboolean gpu, const char *model);
void targets_free(BuildFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildFiles, targets_free)
