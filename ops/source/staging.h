// The copies of a source and its headers that a compiler reads in their place, so that a result
// belongs to exactly the bytes in the snapshot. They hold every file that an #include line names,
// whatever #if it is under, with the bridges applied. The preprocessing is left to the compiler.
#pragma once

#include "ops/source/skim.h"

typedef struct Staging Staging;

typedef enum {
  STAGE_PLAIN,
  STAGE_MARKED,  // with the pragmas that ops/split/program.h reads
  STAGE_ASKING,  // to learn the header names that macros make; see staging_answer
} StageMode;

typedef struct {
  char *path;  // relative to the stage
  char *text;  // its whole content
} StagedFile;

// The folder to search with -I, where there are header names that macros make.
#define STAGING_ANGLED "angled/_/_/_/_/_/_/_/_"

// `skim` is that of the source, and must outlive the result.
Staging *staging_new(Snapshot *snapshot, Skim *skim, const SkimOptions *options, GError **error);
void staging_free(Staging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, staging_free)

// A StagedFile for each. The first is the one to compile: it is at `path`, and starts with `top`.
GPtrArray *staging_render(const Staging *staging, StageMode mode, const char *path,
                          const char *top);
// Likewise for STAGE_PLAIN, with the `paths` for the files' names. `paths` may be NULL.
GPtrArray *staging_render_located(const Staging *staging, const TextMap *paths, const char *path,
                                  const char *top);
// A list of one such file.
GPtrArray *staging_single(const char *path, const char *text);
// A digest of such a list.
char *staging_digest(const GPtrArray *files);

// Whether a macro makes the name in an #include or a __has_include.
gboolean staging_has_questions(const Staging *staging);
// Stages what the preprocessor's `output` for STAGE_ASKING asks for. Sets `grew` if any of it is
// new.
gboolean staging_answer(Staging *staging, const char *output, gboolean *grew, GError **error);

// The tokens of all the files, with or without the bridges applied.
const Tokens *staging_tokens(const Staging *staging, gboolean bridged);
// From the name of each file to its absolute path.
TextMap *staging_paths(const Staging *staging);
// The names of the framework's own headers among the files.
Strings *staging_foreign_names(const Staging *staging);
// The macros that are tested before the framework's main header, or defined before any of its
// headers up to that one.
Strings *staging_early_macros(const Staging *staging);
