// What the files of the parser share: parser.c reads declarations, declarator.c their parts, and
// angles.c decides what a `<` is. Each function starts at `at` and moves it past what it read. One
// that returns FALSE met something that it cannot read, and leaves `at` there.
#pragma once

#include "base/bounds.h"
#include "ops/split/syntax.h"

// The keywords that cannot continue a declaration's specifiers, and so start the next declaration.
#define DECLARATION_STARTS "template namespace using static_assert public protected private"

// What a name has been declared as, in any scope so far.
enum { MEANS_TEMPLATE = 1, MEANS_TYPE = 2, MEANS_VALUE = 4 };

typedef struct {
  const char *name;  // the text of its token
  int meaning;       // one MEANS_ bit
} TemplateParameter;

typedef struct {
  Syntax *syntax;        // the result so far
  const Tokens *tokens;  // the syntax's
  gboolean tolerant;     // any name may be a macro; see syntax_parse_tolerant
  int at;                // the next token
  int depth;             // of scopes, template arguments and declarators, which is limited
  GHashTable *meanings;  // name -> MEANS_ bits
  GArray *in_scope;      // TemplateParameter, innermost last
} Parser;

// Fills in `syntax->all`.
void parser_run(Syntax *syntax, gboolean tolerant);

static inline gboolean parser_sees(const Parser *parser, const char *words) {
  return tokens_in(parser->tokens, parser->at, words);
}
static inline gboolean parser_accept(Parser *parser, const char *words) {
  gboolean seen = parser_sees(parser, words);
  parser->at += seen;
  return seen;
}
// Moves past one token, and returns its index.
static inline int parser_take(Parser *parser) {
  parser->at++;
  return parser->at - 1;
}
// Goes one level deeper, and returns whether that is within the limit. parser_leave must follow.
static inline gboolean parser_enter(Parser *parser) {
  parser->depth++;
  return parser->depth <= LIMIT_NESTING;
}
static inline void parser_leave(Parser *parser) {
  g_assert(parser->depth > 0);
  parser->depth--;
}
// Moves past the brackets that open at `at`, if they are one of `openers`.
static inline gboolean parser_accept_group(Parser *parser, const char *openers) {
  gboolean seen = parser_sees(parser, openers);
  if (!seen) return FALSE;
  g_assert(parser->syntax->partners[parser->at] > parser->at);
  parser->at = parser->syntax->partners[parser->at] + 1;
  return TRUE;
}

// angles.c

// The MEANS_ bits of the name at `index`; 0 for a library's.
int angles_meaning(const Parser *parser, int index);
// From a `<` that opens template arguments to after its `>`.
gboolean angles_skip(Parser *parser);
// To the first of `ends` that is outside all brackets.
gboolean angles_skip_expression(Parser *parser, const char *ends);

// declarator.c

// Attributes and CUDA's qualifiers, whose SPEC_ bits are added to `specifiers`.
void declarator_skip_attributes(Parser *parser, int *specifiers);
// One keyword such as `static` or `const`, or attributes. Returns whether there was any.
gboolean declarator_accept_specifier(Parser *parser, int *specifiers);
// One keyword such as `int`, or `decltype(...)`. Returns whether there was one.
gboolean declarator_accept_builtin(Parser *parser, int *specifiers);
// Whether the name at `at`, which follows a type, is not yet the declarator. That is so where the
// type was a macro: `Status` in `API Status f()`. For the tolerant mode.
gboolean declarator_is_further_on(const Parser *outer);
// A name, with its qualifiers and template arguments.
gboolean declarator_read_name(Parser *parser, Name *name);
// A declarator of `decl`, without its initialiser unless that is in parentheses.
gboolean declarator_read(Parser *parser, Decl *decl, Declarator *declarator);
// From a `(` or a `<` to after its partner. Appends a Declarator for each parameter, and puts those
// of a template in scope.
gboolean declarator_read_parameters(Parser *parser, GArray *parameters);
