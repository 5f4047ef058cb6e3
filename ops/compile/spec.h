// What one library is made from. Every path is absolute.
#pragma once

#include "base/fault.h"

typedef struct {
  char *path;
  gboolean cuda;          // CUDA whatever its name, as with `-x cu`
  Strings *includes;      // -I folders
  Strings *forced;        // headers read ahead of the file, as with -include
  Strings *defines;       // NAME or NAME=value
  Strings *host_flags;    // further flags that affect numerics, such as -ffast-math or -fopenmp
  Strings *device_flags;  // likewise, in NVRTC's long spelling: --use_fast_math, --fmad=false
} SourceSpec;

typedef struct {
  char *name;
  GPtrArray *sources;     // Source
  Strings *implied;       // folders searched last for "quoted" headers, beyond the sources' own
  json_t *generated;      // {path: text} of headers that appear without being on disk
  Strings *libraries;     // as after -l
  Strings *library_dirs;  // as after -L
  Strings *link_files;    // objects, archives and shared libraries, by path
  Strings *notes;         // what was chosen or corrected, for the user
} LibrarySpec;

LibrarySpec *spec_new(const char *name);
void spec_free(LibrarySpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LibrarySpec, spec_free)

// Appends a source with no flags yet.
SourceSpec *spec_add_source(LibrarySpec *spec, const char *path);
// Whether one of the sources is at `path`.
gboolean spec_has_source(const LibrarySpec *spec, const char *path);
// The deepest folder that holds every source.
char *spec_root(const LibrarySpec *spec);
json_t *spec_to_json(const LibrarySpec *spec);
LibrarySpec *spec_from_json(const json_t *json);
