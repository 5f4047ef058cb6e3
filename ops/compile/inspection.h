// What is gathered of one source for `opkiln show` and --warnings. Whatever that needs besides the
// source's object is an action of its own, so the library is the same with it and without.
#pragma once

#include "ops/compile/host_flags.h"
#include "ops/compile/printout.h"

typedef struct {
  char *file;  // as the snapshot names it
  int line;    // 0 where the compiler gave none
  char *message;
} Warning;
SCHEMA_DECLARE(Warning, warning)

typedef struct Inspection {
  const Toolset *toolset;
  const TranslationUnit *unit;
  InspectionSubject subject;
  GPtrArray *printouts;  // Printout
  GPtrArray *warnings;   // Warning
} Inspection;

Inspection *inspection_new(const Toolset *toolset, const TranslationUnit *unit,
                           InspectionSubject subject);
void inspection_free(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_free)

// Adds a Printout. `arch` may be NULL.
void inspection_add(Inspection *inspection, const char *title, const char *arch, const char *text);
// Adds one for each StagedFile.
void inspection_add_staged(Inspection *inspection, const GPtrArray *files);
