#include "ops/split/folding.h"

// nvcc runs their overloads for float on the GPU, and NVRTC folds them.
#define UNARY_MATHS                                                                          \
  "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 lgamma log log10 " \
  "log1p log2 sin sinh tan tanh tgamma"

// The names of the file's own functions and fields that need their argument as it is: a constant,
// an object to refer to, or a null pointer.
static GHashTable *collect_particular_names(const Syntax *syntax) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    int name = decl_name(decl)->last;
    if (!tokens_in(syntax->tokens, name, UNARY_MATHS) || decl->kind == DECL_USING) continue;
    int end = decl->open == TOKEN_NONE ? decl->to : decl->open;
    if (tokens_find(syntax->tokens, decl->from, end, "constexpr & && *") != TOKEN_NONE)
      g_hash_table_add(names, (char *)syntax_text(syntax, name));
  }
  return names;
}

// log(x),   std::log(7.f),   but not `float log(float x)` or `Timer log(start)`
static gboolean is_maths_call(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  if (!tokens_is(tokens, at + 1, "(") || !tokens_in(tokens, at, UNARY_MATHS) ||
      tokens_in(tokens, at - 1, ". -> ~") ||
      (tokens_is_name(tokens, at - 1) && !tokens_in(tokens, at - 1, "return else do")))
    return FALSE;
  const Decl *decl = syntax_decl_at(syntax, at);
  int close = syntax->partners[at + 1];
  return decl && decl_name(decl)->last != at && !tokens_in(tokens, at + 2, "{ )") &&
         tokens_next_comma(tokens, at + 2, close, TRUE) == close;
}

static void respell_call(View *view, int at) {
  int close = view->syntax->partners[at + 1];
  view_append(view, at + 1, "(::opkiln::Unfold(),");
  view_prepend(view, close - tokens_is(view->syntax->tokens, close - 1, "..."), ")");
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
  g_autoptr(GHashTable) particular = collect_particular_names(syntax);
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (view->dropped[i] || !is_maths_call(syntax, i)) continue;
    if (tokens_is(syntax->tokens, i - 2, "std") ||
        !g_hash_table_contains(particular, syntax_text(syntax, i)))
      respell_call(view, i);
  }
}
