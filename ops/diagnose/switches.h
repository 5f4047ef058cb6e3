// Errors that hang on a macro which the project's own build defines, and this one does not.
#pragma once

#include "ops/diagnose/finding.h"
#include "ops/diagnose/surroundings.h"

// What defining a macro does to the code under an #if.
typedef enum {
  EFFECT_ANY,      // it may turn the code on or off
  EFFECT_ENABLES,  // it may turn it on
} Effect;

// Whether the build defines the macro on a command line.
gboolean switches_is_given(const Snapshot *snapshot, const char *name);

// Macros that nothing in the build defines. Each function appends to `macros`.

// Those that the #if lines around a file's line test.
void switches_around(const Snapshot *snapshot, const SourceFile *file, int line, Effect effect,
                     Strings *macros);
// Those in capitals on the line itself.
void switches_on_line(const Snapshot *snapshot, const SourceFile *file, int line, Strings *macros);
// Those that a declaration of `name` depends on. Returns its place, as "op.h:7"; NULL where no
// declaration depends on any.
char *switches_of_name(const Snapshot *snapshot, const char *name, Strings *macros);

// Adds a finding, and returns TRUE, if one of the project's scripts defines one of `macros`.
gboolean switches_explain(Surroundings *surroundings, const Strings *macros, Findings *findings);
