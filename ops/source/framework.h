// The framework that a source is written for, as far as reading the source depends on it. The
// layer above fills it in. Lists of words are as words_have reads them.
#pragma once

#include "ops/source/snapshot.h"

typedef struct Skim Skim;
typedef struct Framework Framework;

// How to recognise a project's copy of a library, such as an old toolkit that a script's -I names.
typedef struct {
  const char *prefix;  // what the names of the library's headers start with
  const char *marker;  // a header that every copy has
} LibraryCopy;

struct Framework {
  const char *include;      // its include folder; NULL to leave its headers alone
  const Strings *features;  // what its release has, for `bridge_tokens`; may be NULL
  gboolean gpu;             // whether GPU kernels are built

  const char *headers;         // words: its headers, and those of the libraries that it bundles
  const char *main_header;     // the one that defines nearly all of its macros
  const char *c_headers;       // words: those among them that C can include
  const char *tree_prefix;     // what the names of the files in its own source tree start with
  const char *device_headers;  // words: its headers with device code, which a CUDA file inlines
  const char *device_folder;   // what the names of those start with; they are listed without it
  const char *cuda_only;       // words: those of them that only a CUDA file can read
  const char *host_part;       // the header that any other file reads in their place
  const LibraryCopy *copies;   // libraries that the installed ones replace; ends with a NULL prefix

  const char *gpu_macro;         // is 1 where GPU kernels are built, and otherwise undefined
  const char *undefined_macros;  // its macros that no build defines, separated by spaces
  const char *device_macros;     // words: its macros that stand for __host__ __device__

  // The name to include in place of `name`, with the `reason` set; NULL where the name stands.
  char *(*bridge_header)(const Framework *framework, Snapshot *snapshot, const char *name,
                         const char **reason);
  // A copy of `text`, the source and its headers, with the uses of other releases' APIs rewritten.
  Tokens *(*bridge_tokens)(Skim *skim, const Tokens *text, const Strings *features);
  // Whether the token is the name in a macro call that registers a GPU kernel.
  gboolean (*registers_gpu_kernel)(const Tokens *tokens, int at);
};
