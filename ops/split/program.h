// A CUDA file after real preprocessing: the tokens of the user's files, with every macro expanded,
// and the few directives that a view must repeat. The text of system headers is left out.
#pragma once

#include "ops/split/token.h"

// The preprocessor drops #include and #define lines, so its input repeats each as a pragma:
//   #pragma opkiln include "NAME"       after a system header's #include
//   #pragma opkiln macro NAME "LINE"    after a #define, #undef, push_macro or pop_macro
#define PROGRAM_MARK "#pragma opkiln "

typedef enum { DIRECTIVE_INCLUDE, DIRECTIVE_MACRO, DIRECTIVE_PRAGMA } DirectiveKind;

typedef struct {
  DirectiveKind kind;
  int before;        // the index of the token that follows it
  const char *name;  // the header, the macro, or a pragma's first word
  const char *text;  // the whole line; NULL for an include
  const char *file;  // where it stands
  guint32 line;
  gboolean has_code;   // of an include: whether the header gave any tokens there
  Strings *functions;  // of an include: the device functions among those; NULL for none
} Directive;

typedef struct {
  // `<<`, `<=`, `>=` and `<<<` are single tokens, so a lone `<` or `>` may be a bracket and a
  // longer one never is. __global__ and its kin are keywords, however they were spelled.
  Tokens *tokens;
  GArray *directives;  // Directive, in the order of the text
  GStringChunk *pool;
  // From a file's name to the one that a view's #line gives. NULL, unless the program's owner sets
  // it.
  const TextMap *paths;
} Program;

// Reads the output of `c++ -E`, in which the user's files have relative paths and all others have
// absolute ones. Tokens of the files named in `foreign`, which may be NULL, get TOKEN_FOREIGN.
// Fails only at a limit.
Program *program_read(const char *text, const Strings *foreign, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

// Whether a system header in such output has `name` at namespace scope, and so may declare it.
gboolean program_library_has(const char *text, const char *name);
// The domain of errors which say that a program, right or wrong, cannot be split with certainty.
// The message is "file:line: the construct".
#define SPLIT_REFUSAL split_refusal_quark()
GQuark split_refusal_quark(void);

// Sets such an error and returns FALSE.
gboolean split_refuse(const char *file, guint32 line, const char *what, GError **error);
// Likewise, at the place of the token at `index`.
gboolean program_refuse(const Program *program, int index, const char *what, GError **error);
