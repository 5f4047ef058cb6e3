// What the dynamic loader would do with one library, inside a Python that has imported TensorFlow.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/elf/elf_file.h"
#include "ops/tensorflow/environment.h"

typedef struct LoadedFile {
  ElfFile *elf;
  Strings *names;  // the DT_NEEDED names that it answers to
  const struct LoadedFile *parent;
  gboolean present;  // in the process before the library is
  Strings *folders;  // its run path, once that was wanted
} LoadedFile;

typedef struct {
  const Caller *caller;
  const Python *python;
  const TensorFlow *tensorflow;
  LoadedFile *library;    // NULL where there is only TensorFlow
  GPtrArray *files;       // every LoadedFile
  GPtrArray *own;         // TensorFlow's libraries, the framework first
  GPtrArray *scope;       // where the library's symbols are looked for, in order
  Strings *absent;        // the needed names that were not found
  TextMap *needers;       // each of those -> the path of a file that needs it
  Strings *user_folders;  // LD_LIBRARY_PATH
  Strings *system_folders;
  gboolean driver_elsewhere;  // it needs the GPU driver, and is meant for another machine
} Loader;

// `path` may be NULL. Fails where it is no library for this machine, or TensorFlow is not found.
Loader *loader_new(const Caller *caller, Environment *environment, const char *path,
                   GError **error);
void loader_free(Loader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_free)

// The file that a DT_NEEDED name stands for, or NULL.
LoadedFile *loader_named(const Loader *loader, const char *name);
// Whether TensorFlow's framework library would find `name` with dlopen.
gboolean loader_can_open(const Loader *loader, const char *name);
// Every ElfFile called `name` in the folders that are searched for the library's needs.
GPtrArray *loader_copies(const Loader *loader, const char *name);
// The first of `files` that satisfies a reference, or NULL. `version` may be NULL.
LoadedFile *loader_provider(const GPtrArray *files, const char *name, const char *version);
// TensorFlow's libraries and all that they need.
GPtrArray *loader_tensorflow_closure(Loader *loader);
