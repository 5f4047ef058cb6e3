#include "ops/split/folding.h"

// nvcc runs their overloads for float on the GPU, and NVRTC folds them.
#define UNARY_MATHS                                                                          \
  "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 lgamma log log10 " \
  "log1p log2 sin sinh tan tanh tgamma"

// The maths functions' names under which the file has something of its own, in any scope.
static GHashTable *collect_own_names(const Syntax *syntax) {
  const Tokens *tokens = syntax->tokens;
  GHashTable *own = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is_name(tokens, i) || !tokens_in(tokens, i, UNARY_MATHS)) continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    // x = log(a),   return log(a)
    gboolean called = tokens_is(tokens, i + 1, "(") &&
                      (!tokens_is_name(tokens, i - 1) || tokens_is(tokens, i - 1, "return")) &&
                      (!decl || decl_name(decl)->last != i);
    // using std::log;
    gboolean imported = tokens_is(tokens, i - 2, "std") && tokens_is(tokens, i + 1, ";");
    if (!called && !imported) g_hash_table_add(own, (char *)syntax_text(syntax, i));
  }
  return own;
}

// log(x),   std::log(7.f)
static void respell_call(View *view, int at) {
  const Tokens *tokens = view->syntax->tokens;
  int close = view->syntax->partners[at + 1];
  gboolean qualified = tokens_is(tokens, at - 1, "::") && !tokens_is(tokens, at - 2, "std") &&
                       (tokens_is_name(tokens, at - 2) || tokens_is(tokens, at - 2, ">"));
  gboolean one_expression = !tokens_in(tokens, at + 2, "{ )") &&
                            !tokens_is(tokens, close - 1, "...") &&
                            tokens_next_comma(tokens, at + 2, close, TRUE) == close;
  if (qualified || tokens_in(tokens, at - 1, ". ->") || !one_expression) return;
  view_append(view, at + 1, "(::opkiln::Unfold(),");
  view_prepend(view, close, ")");
}

// `const float half = 0.5;` may initialise another constant under nvcc, as under g++.
static gboolean is_scalar_constant(const Syntax *syntax, const Decl *decl) {
  if (decl->kind != DECL_VARIABLE || decl->specifiers & ~(SPEC_CONST | SPEC_STATIC) ||
      !(decl->specifiers & SPEC_CONST) || decl_is_member(decl) || decl_is_template(decl) ||
      decl_name(decl)->qualifier != TOKEN_NONE ||
      tokens_find(syntax->tokens, decl->from, decl_name(decl)->from,
                  "extern __attribute__ [ alignas volatile") != TOKEN_NONE)
    return FALSE;
  for (guint i = 0; i < decl->declarators->len; i++) {
    const Declarator *variable = decl_declarator(decl, i);
    if (variable->indirect || !tokens_is(syntax->tokens, variable->name.to, "=")) return FALSE;
  }
  return tokens_find(syntax->tokens, decl->from, decl->to, "{ &") == TOKEN_NONE;
}

void folding_respell(View *view) {
  const Syntax *syntax = view->syntax;
  EACH (const Decl, decl, syntax->all) {
    if (!view->dropped[decl->from] && is_scalar_constant(syntax, decl))
      view_prepend(view, decl->from, "constexpr");
  }
  g_autoptr(GHashTable) own = collect_own_names(syntax);
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (!view->dropped[i] && tokens_is(syntax->tokens, i + 1, "(") &&
        tokens_in(syntax->tokens, i, UNARY_MATHS) &&
        !g_hash_table_contains(own, syntax_text(syntax, i)))
      respell_call(view, i);
  }
}
