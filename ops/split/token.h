// C++ preprocessing tokens. `<` and `>` always stand alone, so that template brackets and launch
// brackets need no splitting; TOKEN_SPACED keeps `<<` apart from `< <`.
#pragma once

#include "base/fault.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_LITERAL, TOKEN_PUNCT } TokenKind;

enum {
  TOKEN_SPACED = 1,     // white space or a comment comes before it
  TOKEN_DIRECTIVE = 2,  // part of a preprocessor line
  TOKEN_HASH = 4,       // the `#` that opens one
  TOKEN_ALTERNATE = 8,  // in a later branch of an #if whose branches leave brackets open
  TOKEN_FOREIGN = 16,   // from one of the framework's headers, and not the user's
};

typedef struct {
  const char *text;  // its spelling, without line continuations
  const char *file;  // the name that messages show
  guint32 line;      // in that file, from 1
  guint16 doubt;     // how many enclosing #if branches only the compiler can decide
  guint8 kind;       // a TokenKind
  guint8 flags;      // TOKEN_ bits
} Token;

typedef GArray Tokens;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, g_array_unref)

#define TOKEN_NONE (-1)
// What a token may cost in an array, which doubles as it grows.
#define TOKEN_BYTES (2 * (gint64)sizeof(Token))

Tokens *tokens_new(void);

// The token at `index`. Outside the array it is an empty TOKEN_END, so lookahead needs no check.
static inline const Token *tokens_at(const Tokens *tokens, int index) {
  static const Token end = {.text = "", .file = ""};
  return index >= 0 && index < (int)tokens->len ? &g_array_index(tokens, Token, index) : &end;
}

static inline gboolean tokens_is(const Tokens *tokens, int index, const char *text) {
  const char *own = tokens_at(tokens, index)->text;
  return own[0] == text[0] && strcmp(own, text) == 0;
}

static inline gboolean tokens_is_name(const Tokens *tokens, int index) {
  return tokens_at(tokens, index)->kind == TOKEN_NAME;
}

// Whether the token is a name without a small letter, as a macro's usually is.
static inline gboolean tokens_is_capitals(const Tokens *tokens, int index) {
  return tokens_is_name(tokens, index) && !strpbrk(tokens_at(tokens, index)->text, G_CSET_a_2_z);
}

// Whether the token is one of `words`, as words_have reads them.
static inline gboolean tokens_in(const Tokens *tokens, int index, const char *words) {
  return words_have(words, tokens_at(tokens, index)->text);
}

// The index after the preprocessor line whose `#` is at `hash`.
int tokens_directive_end(const Tokens *tokens, int hash);
// The tokens from `hash` + 2 up to this index hold the macros that the line tests, defines or
// undefines. For any other directive there are none.
int tokens_macro_names_end(const Tokens *tokens, int hash);
// The partner of the ( [ { < or ) ] } > at `index`, or TOKEN_NONE. Never leaves a directive.
int tokens_partner(const Tokens *tokens, int index);
// The name in `f` or `f<int>`, given the last token of either.
int tokens_before_arguments(const Tokens *tokens, int last);
// The first `,` outside brackets in [from, to), or `to`. With `angles`, <...> counts as brackets.
int tokens_next_comma(const Tokens *tokens, int from, int to, gboolean angles);
// Where the postfix expression that ends at `last` starts: all of `a::b<c>(d)->e`.
int tokens_expression_start(const Tokens *tokens, int last);
// The first index in [from, to) of one of `words`, or TOKEN_NONE.
int tokens_find(const Tokens *tokens, int from, int to, const char *words);
// Whether `<<<` starts at `index`.
gboolean tokens_is_launch(const Tokens *tokens, int index);
// [from, to) as one line of text.
char *tokens_spell(const Tokens *tokens, int from, int to);
// Whether each character of `text` is a token, from `at` on and with no space between them.
gboolean tokens_are_operator(const Tokens *tokens, int at, const char *text);
