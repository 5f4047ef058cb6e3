// What one library is made from. Every path is absolute.
#pragma once

#include "base/fault.h"
#include "base/schema.h"

// What an object tells a debugger or a profiler. Of two, the later one includes the earlier.
typedef enum {
  DEBUG_INFO_NONE,
  DEBUG_INFO_LINES,  // line tables, with the code as it is without them
  DEBUG_INFO_FULL,   // variables too, and no optimisation
} DebugInfo;
extern const char *const kDebugInfoNames[];

typedef struct {
  char *path;
  gboolean cuda;          // CUDA whatever its name, as with `-x cu`
  gboolean cxx;           // C++ though its name ends in .c, as with `g++ x.c` or `-x c++`
  Strings *includes;      // -I folders
  Strings *forced;        // headers read ahead of the file, as with -include
  Strings *defines;       // NAME or NAME=value
  Strings *host_flags;    // further flags that affect numerics, such as -ffast-math or -fopenmp
  Strings *device_flags;  // likewise, in NVRTC's long spelling: --use_fast_math, --fmad=false
  DebugInfo debug_info;   // for its host code and its device code
} SourceSpec;
SCHEMA_DECLARE(SourceSpec, source_spec)

typedef struct {
  char *name;
  GPtrArray *sources;     // SourceSpec
  Strings *implied;       // folders searched last for "quoted" headers, beyond the sources' own
  TextMap *generated;     // path -> text, of headers that appear without being on disk
  Strings *libraries;     // as after -l
  Strings *library_dirs;  // as after -L
  Strings *link_files;    // objects, archives and shared libraries, by path
  Strings *run_paths;     // as a script gave them after -rpath, which may be relative to $ORIGIN
  Strings *notes;         // what was chosen or corrected, for the user
} LibrarySpec;
SCHEMA_DECLARE(LibrarySpec, spec)

// One with no sources yet. `name` may be NULL.
LibrarySpec *spec_named(const char *name);
// Appends a source with no flags yet.
SourceSpec *spec_add_source(LibrarySpec *spec, const char *path);
// Whether one of the sources is at `path`.
gboolean spec_has_source(const LibrarySpec *spec, const char *path);
// The deepest folder that holds every source.
char *spec_root(const LibrarySpec *spec);
// That folder and those above it, up to the top of the repository or an opkiln.ini. "Quoted"
// headers are searched there last of all.
Strings *spec_ancestors(const LibrarySpec *spec);
// All the folders that are searched last, for "quoted" headers. Sources name headers from their own
// folders, and from the top of their repository.
Strings *spec_implied_includes(const LibrarySpec *spec);
