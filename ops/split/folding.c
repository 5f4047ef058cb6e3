#include "ops/split/folding.h"

// nvcc runs their overloads for float on the GPU, and NVRTC folds them.
#define UNARY_MATHS                                                                          \
  "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 lgamma log log10 " \
  "log1p log2 sin sinh tan tanh tgamma"

// Whether the token ends the type in a declaration: `float`, `float &`, `; Ref<float>`.
static gboolean ends_type(const Tokens *tokens, int at) {
  if (tokens_is_name(tokens, at)) return !tokens_in(tokens, at, "return else do sizeof throw");
  if (tokens_is(tokens, at, "&"))
    at -= 1 + tokens_is(tokens, at - 1, "const");
  else if (!tokens_is(tokens, at, ">") || tokens_partner(tokens, at) == TOKEN_NONE)
    return FALSE;
  return tokens_in(tokens, tokens_expression_start(tokens, at) - 1, "; { } const static typename");
}

// The `(` of the argument in `log(x)` or `(std::log)(7.f)`, where the name is at `at`; TOKEN_NONE
// for anything else, such as `float log(float x)`.
static int find_argument(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  if (!tokens_is_name(tokens, at) || !tokens_in(tokens, at + 1, "( )") ||
      !tokens_in(tokens, at, UNARY_MATHS) || tokens_in(tokens, at - 1, ". -> ~"))
    return TOKEN_NONE;
  int start = at;
  int open = at + 1;
  if (tokens_is(tokens, open, ")")) start = tokens_expression_start(tokens, at);
  for (; tokens_is(tokens, open, ")") && tokens_is(tokens, start - 1, "("); open++) start--;
  const Decl *decl = syntax_decl_at(syntax, at);
  if (!tokens_is(tokens, open, "(") || ends_type(tokens, start - 1) || !decl ||
      decl_name(decl)->last == at || tokens_in(tokens, open + 1, "{ )"))
    return TOKEN_NONE;
  int close = syntax->partners[open];
  return tokens_next_comma(tokens, open + 1, close, TRUE) == close ? open : TOKEN_NONE;
}

// The maths functions' names under which the file has something of its own, in any scope.
static GHashTable *collect_own_names(const Syntax *syntax) {
  const Tokens *tokens = syntax->tokens;
  GHashTable *own = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is_name(tokens, i) || !tokens_in(tokens, i, UNARY_MATHS) ||
        tokens_in(tokens, i - 1, ". ->"))
      continue;
    // using ::log;   std::log<int>
    gboolean imported = tokens_is(tokens, i - 1, "::") &&
                        (tokens_is(tokens, i + 1, ";") || tokens_is(tokens, i - 2, "std"));
    if (!imported && find_argument(syntax, i) == TOKEN_NONE)
      g_hash_table_add(own, (char *)syntax_text(syntax, i));
  }
  return own;
}

// library::log(x), which calls whatever it calls under nvcc too
static gboolean is_of_library(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  return tokens_is(tokens, at - 1, "::") && tokens_is_name(tokens, at - 2) &&
         !tokens_in(tokens, at - 2, "std return else do") && !syntax_has_namespace(syntax, at - 2);
}

static void respell_argument(View *view, int open) {
  int close = view->syntax->partners[open];
  view_append(view, open, "(::opkiln::Unfold(),");
  view_prepend(view, close - tokens_is(view->syntax->tokens, close - 1, "..."), ")");
}

// `const float half = 0.5;` may initialise another constant under nvcc, as under g++.
static gboolean is_scalar_constant(const Syntax *syntax, const Decl *decl) {
  const Tokens *tokens = syntax->tokens;
  if (decl->kind != DECL_VARIABLE ||
      decl->specifiers & ~(SPEC_CONST | SPEC_STATIC | SPEC_EXTERN | SPEC_DEDUCED) ||
      !(decl->specifiers & SPEC_CONST) || decl_is_member(decl) || decl->specialisation ||
      decl_name(decl)->qualifier != TOKEN_NONE ||
      tokens_find(tokens, decl->from, decl_name(decl)->from,
                  "__attribute__ [ alignas volatile \"*") != TOKEN_NONE)
    return FALSE;
  // With any other type, brackets may be a class's.
  gboolean real =
      tokens_find(tokens, decl->from, decl_name(decl)->from, "float double") != TOKEN_NONE &&
      tokens_find(tokens, decl->from, decl_name(decl)->from, "<") == TOKEN_NONE;
  for (guint i = 0; i < decl->declarators->len; i++) {
    const Declarator *variable = decl_declarator(decl, i);
    if (variable->indirect || !variable->initialised ||
        !tokens_in(tokens, variable->name.to, real ? "= { (" : "="))
      return FALSE;
  }
  return tokens_find(tokens, decl->from, decl->to, real ? "&" : "{ &") == TOKEN_NONE;
}

void folding_respell(View *view) {
  const Syntax *syntax = view->syntax;
  EACH (const Decl, decl, syntax->all) {
    if (view->dropped[decl->from] || !is_scalar_constant(syntax, decl)) continue;
    int start = decl->template_parameters->len ? syntax->partners[decl->from + 1] + 1 : decl->from;
    view_prepend(view, start, "constexpr");
  }
  g_autoptr(GHashTable) own = collect_own_names(syntax);
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    int open = view->dropped[i] ? TOKEN_NONE : find_argument(syntax, i);
    if (open == TOKEN_NONE || is_of_library(syntax, i)) continue;
    if (tokens_is(syntax->tokens, i - 2, "std") ||
        !g_hash_table_contains(own, syntax_text(syntax, i)))
      respell_argument(view, open);
  }
}
