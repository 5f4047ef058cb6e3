// An error report as someone pasted it, and the findings that its readers collect.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/tensorflow/environment.h"

#define ON_MACOS "\\.dylib\\b|/Users/|Symbol not found|referenced from"

// Where the text came from, by the paths in it.
typedef enum {
  ORIGIN_UNKNOWN,
  ORIGIN_HERE,       // it names the Python environment that is installed here
  ORIGIN_ELSEWHERE,  // it names another, or no TensorFlow is installed here
} Origin;

typedef struct {
  const Caller *caller;
  Environment *environment;
  char *text;  // in English and plain, with no blank line or indentation, a diagnostic to a line
  char *flat;  // the same bytes with spaces for the newlines, so wrapped lines read as whole ones
  Origin origin;
  Findings *findings;  // as they were found; a cause may repeat
} Paste;

Paste *paste_new(const Caller *caller, Environment *environment, const char *raw);
void paste_free(Paste *paste);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paste, paste_free)

// One match in `flat`.
typedef struct {
  size_t at, end;
  char *group[3];  // the whole, then the pattern's groups; "" for one that took no part
} Sighting;

// Each distinct Sighting of a pattern, in order. Beyond some hundreds, a warning stands for the
// rest.
GPtrArray *paste_search(Paste *paste, const char *pattern);
// The end of `flat` before an offset, or its start after one: `most` bytes at most.
char *paste_before(const Paste *paste, size_t at, size_t most);
char *paste_after(const Paste *paste, size_t at, size_t most);

// Adds an error for what stands at an offset, and returns it.
Finding *paste_report(Paste *paste, size_t at, const char *cause, const char *fix,
                      const char *format, ...) G_GNUC_PRINTF(5, 6);
// Moves findings in, for what stands at an offset.
void paste_take(Paste *paste, size_t at, Findings *found);
// The TensorFlow installed here, unless the text came from another; else NULL.
const TensorFlow *paste_tensorflow(const Paste *paste);
// Marks findings as resting on that TensorFlow, where the text does not show that it is the one.
void paste_assume(const Paste *paste, Findings *found);

// The readers.

// Headers that were not found.
void paste_read_headers(Paste *paste);
// The other errors of compilers.
void paste_read_sources(Paste *paste);
// Libraries that a linker or the loader did not find, or found too old.
void paste_read_libraries(Paste *paste);
// Symbols that did not resolve.
void paste_read_symbols(Paste *paste);
// Ops and kernels that are not registered.
void paste_read_ops(Paste *paste);
