// A library's .proto files. Reading them runs no protoc: beside each there appear an x.pb.h and an
// x.pb.cc of one line, which includes the generated file by a name that holds a digest of them all.
// So the key follows from their bytes, and only a build needs what protoc.h makes.
#pragma once

#include "ops/compile/spec.h"
#include "ops/source/snapshot.h"
#include "ops/tensorflow/installation.h"

typedef struct {
  const SourceFile *file;
  const SourceSpec *origin;  // the source that is it or that led to it, for its flags
  Strings *paths;            // each by which it was reached
  char *name;                // as an import spells it
  char *root;                // a folder in which one of its imports was found, or NULL
} Proto;

typedef struct {
  GPtrArray *protos;   // Proto: the project's, listed or imported, in the order of their names
  Strings *installed;  // the imports whose code TensorFlow has
  GPtrArray *sources;  // SourceSpec: an x.pb.cc for each of `protos`
  Strings *folders;    // from which other sources may name the headers
  char *prefix;        // what the one-line files put before a generated file's name
  Strings *notes;      // for the user
} Protos;

// The names that a .proto file imports.
Strings *protos_imports(const SourceFile *file);
// What protoc calls the file that it makes from `proto`, a name or a path. `suffix` is as ".pb.h".
char *protos_output(const char *proto, const char *suffix);

// Reads the .proto files among `sources` and all that they import, and adds the one-line files to
// the snapshot. Imports are also looked for in `implied`. The sources must outlive the result.
Protos *protos_read(Snapshot *snapshot, const TensorFlow *tensorflow, const GPtrArray *sources,
                    const Strings *implied, GError **error);
void protos_free(Protos *protos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protos, protos_free)

// Whether the source at `path` is a .proto file, or an x.pb.cc that is generated anew.
gboolean protos_replace(const Protos *protos, const char *path);
// The .proto file beside which a source that was read looked in vain for `header`; or NULL.
char *protos_for_absent(Snapshot *snapshot, const TensorFlow *tensorflow, const char *header);
// The .proto file beside `path`, where that is an x.pb.h or x.pb.cc on disk that was generated for
// another release of Protocol Buffers than TensorFlow's; or NULL.
char *protos_for_misfit(Snapshot *snapshot, const TensorFlow *tensorflow, const char *path);
