// What the preprocessor does with the spelling of a text's tokens.
#pragma once

#include "ops/split/token.h"

enum {
  USE_COMPILED = 1,  // the tokens reach the compiler
  USE_QUOTED = 2,    // `#` makes a string of them
  USE_PASTED = 4,    // `##` joins the first or the last to another
};

typedef struct MacroUses MacroUses;

// Every #define in `text` counts, whichever branch it is in.
MacroUses *macro_uses_new(const Tokens *text);
void macro_uses_free(MacroUses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MacroUses, macro_uses_free)

// The USE_ bits of [from, to), through the macro calls around it.
int macro_uses_of(MacroUses *uses, int from, int to);
// The word after the `#` of the line that holds `at`, or NULL outside directives.
const char *macro_uses_directive(const MacroUses *uses, int at);
// Whether the token is a parameter of the #define that holds it.
gboolean macro_uses_is_parameter(const MacroUses *uses, int at);
