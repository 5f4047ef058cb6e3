// Has the host compiler preprocess a file as nvcc would have it do: once for the host and once for
// each architecture. A pass starts from a cached dump of the macros in the headers that every file
// includes, and so reads little more than the user's own text.
#pragma once

#include "ops/compile/host_flags.h"

// What one pass gave.
typedef struct {
  ActionResult *text;
  ActionResult *macros;  // the dump that it started from
} Preprocessed;

// `archs` are all that the file is built for. Returns a Preprocessed for the host, and then one for
// each architecture.
GPtrArray *preprocess_passes(const Toolset *toolset, const TranslationUnit *unit,
                             const Strings *archs, GError **error);
// The text of the first of them alone.
char *preprocess_host(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                      GError **error);
// What the preprocessor says in that pass with its warnings on.
char *preprocess_warnings(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                          GError **error);
// The text of the pass for `arch`, which is NULL for the host, with all of the system headers in
// it.
char *preprocess_whole(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                       const char *arch, GError **error);
// Stages the headers whose names macros make. It adds to the build's snapshot, so only one thread
// of a build may be running.
gboolean preprocess_find_headers(const Toolset *toolset, const TranslationUnit *unit,
                                 const Strings *archs, GError **error);
// Whether a C++ file tests or defines a macro of the precompiled header ahead of its own includes.
gboolean preprocess_notices_prefix(const Toolset *toolset, const TranslationUnit *unit);
// The command of one pass, were there no dump.
Strings *preprocess_command(const Toolset *toolset, const TranslationUnit *unit,
                            const Strings *archs, const char *arch);
