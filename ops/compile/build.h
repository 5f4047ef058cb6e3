// One library's build: what it is made of, for which GPUs, and the key that follows from its
// sources.
#pragma once

#include "ops/compile/protos.h"
#include "ops/compile/spec.h"
#include "ops/source/staging.h"
#include "ops/tensorflow/environment.h"

// One source, with its headers.
typedef struct {
  const SourceSpec *source;
  Skim *skim;
  Staging *staging;
  char *arrangement;      // a digest of the staged files, as they are before any preprocessing
  Strings *defines;       // the source's, and TensorFlow's version
  int repeat;             // how many earlier units compile the same file, with other flags
  Strings *outside;       // the -I folders that compilers search themselves; see outside_headers.h
  Strings *data_folders;  // see assembler_folders
  struct Installed *installed;  // what it needs of outside packages
} TranslationUnit;

// What a hit needs to know of the sources. It is remembered while they are unchanged.
typedef struct {
  char *key;             // of the library: the digest of `ingredients`
  char *history_key;     // of the names of the sources alone, so it survives edits
  TextMap *ingredients;  // "file op.cc" -> its digest, "--cpu" -> "no", ...

  Strings *bridges;   // a line for each one used
  gboolean device;    // whether it has device code to compile
  gboolean gpu_only;  // whether its ops have GPU kernels and no others
} Summary;
SCHEMA_DECLARE(Summary, summary)

typedef struct {
  const Caller *caller;
  Environment *environment;
  const LibrarySpec *spec;
  const TensorFlow *tensorflow;
  gboolean gpu;            // whether GPU kernels are built
  DeviceTool device_tool;  // as --device-compiler names it; DEVICE_NONE for "auto"
  Strings *archs;          // the GPUs to build for; empty for portable PTX, or with no device code
  gboolean archs_named;    // whether the user chose them
  Summary *summary;

  // Set by scan_sources, which a hit does not need.
  Snapshot *snapshot;
  guint keyed_files;    // how many of the snapshot's files the key covers
  GPtrArray *unlisted;  // SourceSpec: the .proto files that the spec lacks and its sources need
  gboolean old_types;   // whether the sources get the lists of types of ops/tensorflow/type_lists.h
  Protos *protos;
  GPtrArray *units;         // TranslationUnit
  Strings *link_files;      // the spec's, and each -l that was found in its own folders
  Strings *libraries;       // each other -l
  Strings *script_folders;  // the linker's -L, where a linker script is among `link_files`
} Build;

Build *build_new(const Caller *caller, Environment *environment, const LibrarySpec *spec,
                 GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)
