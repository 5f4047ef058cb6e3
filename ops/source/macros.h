// What a source's own #define lines are known to say, at one point of its skim. A macro of a system
// header is unknown here, and one defined under an undecided #if is known only inside that branch.
#pragma once

#include "ops/split/token.h"

typedef enum { TRUTH_NO, TRUTH_YES, TRUTH_UNKNOWN } Truth;

// What a macro may expand to, through any of its definitions and the macros that they use.
enum {
  TRAIT_DECLARES = 1,  // a type, a namespace, a constant, or something for the device
  TRAIT_BRACKETS = 2,  // <<<...>>> without the kernel's name
};

typedef struct Macros Macros;

// `device_macros` are words: the macros of system headers that stand for __host__ __device__.
Macros *macros_new(GStringChunk *pool, const char *device_macros);
void macros_free(Macros *macros);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Macros, macros_free)

// Records `NAME body` or `NAME(parameters) body`, given as [from, to).
void macros_define(Macros *macros, const Tokens *tokens, int from, int to);
// Records a command line's `NAME` or `NAME=value`.
void macros_define_text(Macros *macros, const char *definition);
void macros_undefine(Macros *macros, const char *name);
// Records that a macro is defined, or is not, whatever headers come later.
void macros_assume(Macros *macros, const char *name, gboolean defined);
// Records that a system header came, which may define again what was undefined.
void macros_pass_header(Macros *macros);

// Opens and closes a branch that only the compiler can decide.
void macros_enter_branch(Macros *macros);
void macros_leave_branch(Macros *macros);

Truth macros_defined(const Macros *macros, const char *name);
// Whether the source or its command line has a #define of this name, in any branch.
gboolean macros_has(const Macros *macros, const char *name);
// The TRAIT_ bits of a name, be it a macro or a keyword itself.
int macros_traits(Macros *macros, const char *name);

// Expands the macro whose name is at `at` into `out`, and returns the index after its arguments.
// Returns `at`, with `out` unchanged, where its definition is not certain.
int macros_expand(Macros *macros, const Tokens *tokens, int at, Tokens *out);
// Fails if expansion in `file` was ever cut short because it grew past its limits.
gboolean macros_check(const Macros *macros, const char *file, GError **error);
