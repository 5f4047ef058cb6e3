// The files that a source has the assembler read, by .incbin or .include.
#pragma once

#include "ops/compile/action.h"
#include "ops/compile/build.h"

// Where a unit's relative names are looked for after the caller's working folder, relative to the
// sources' common folder; none for a unit that mentions neither directive. `includes` are its -I.
Strings *assembler_folders(const Build *build, const TranslationUnit *unit,
                           const Strings *includes);
// Whether these StagedFiles may hold either directive.
gboolean assembler_may_read(const GPtrArray *files);
// Adds the host compiler's flags that have GNU as search the action's `data_folders` and list what
// it reads. clang++'s own assembler can list nothing.
gboolean assembler_add_flags(const Action *action, gboolean clang, Strings *flags, GError **error);
// After a run with those flags, adds what it read to the action's inputs.
gboolean assembler_note_inputs(Action *action, GError **error);
