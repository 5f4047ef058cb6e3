#include "ops/split/likeness.h"

#define UNLIKE_IN_LIBCUDACXX "max_align_t underlying_type underlying_type_t"

// The device view has nothing of a system header that it does not know.
static gboolean check_header(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             const Directive *include, GError **error) {
  const Decl *decl = syntax_decl_at(syntax, include->before);
  if (include->has_code && decl && !decl_is_scope(decl) && decl->from < include->before &&
      reach_keeps_token(reach, decl, include->before)) {
    return split_refuse(include->file, include->line,
                        "a system header that is included inside a declaration", error);
  }
  EACH (const char, function,
        libraries->is_known_header(include->name) ? NULL : include->functions) {
    if (!g_hash_table_contains(reach->mentions, function) || g_str_has_prefix(function, "__"))
      continue;
    g_autofree char *what =
        g_strdup_printf("the device function %s of <%s>", function, include->name);
    return split_refuse(include->file, include->line, what, error);
  }
  return TRUE;
}

// Each of these has another value under NVRTC, or in a view.
static const struct {
  const char *names, *what;
} kUnlike[] = {
    {"__builtin_LINE __builtin_FILE __builtin_FUNCTION __builtin_COLUMN",
     "a built-in that gives a place in the source"},
    {"__PRETTY_FUNCTION__", "__PRETTY_FUNCTION__"},
    {"__underlying_type", "__underlying_type"},
    {"__is_trivial __is_pod __is_literal_type __has_trivial_* __has_nothrow_*",
     "a built-in that tells whether a type is trivial"},
    {"__builtin_is_constant_evaluated", "__builtin_is_constant_evaluated"},
};

// NVRTC reads its source as Latin-1. The bytes of a plain string come through that unchanged.
// A string is wide if one that it is joined to is.
static gboolean is_wide_beyond_ascii(const Tokens *tokens, int at) {
  if (g_str_is_ascii(tokens_at(tokens, at)->text)) return FALSE;
  while (tokens_at(tokens, at - 1)->kind == TOKEN_LITERAL) at--;
  for (; tokens_at(tokens, at)->kind == TOKEN_LITERAL; at++)
    if (strchr("LuU'", *tokens_at(tokens, at)->text)) return TRUE;
  return FALSE;
}

// NVRTC has its own reading of a code point, and lacks GNU's escape for ESC.
static gboolean has_unlike_escape(const char *text) {
  for (const char *c = text; (c = strchr(c, '\\')) && c[1]; c += 2)
    if (strchr("uUeE", c[1])) return TRUE;
  return FALSE;
}

static gboolean is_function_name(const Tokens *tokens, int at) {
  return tokens_in(tokens, at, "__func__ __FUNCTION__");
}

// NVRTC qualifies a function's name, so likeness_respell writes it out. It cannot for an operator
// or a lambda, which each compiler spells in its own way, nor where the type of a literal would
// show.
static gboolean is_unlike_function_name(const Syntax *syntax, const Decl *decl, int at) {
  const Tokens *tokens = syntax->tokens;
  if (!is_function_name(tokens, at)) return FALSE;
  if (!decl_has_body_at(decl, at) || decl->special || decl_is_operator(syntax, decl) ||
      decl_has_unparsed_class_at(syntax, decl, at) || tokens_is(tokens, at - 2, "decltype"))
    return TRUE;
  for (int i = decl->tail; i < at; i++)
    if (tokens_is(tokens, i, "]") && tokens_in(tokens, i + 1, "( { mutable __*")) return TRUE;
  return FALSE;
}

void likeness_respell(View *view) {
  const Syntax *syntax = view->syntax;
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (view->dropped[i] || !is_function_name(syntax->tokens, i)) continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (decl && !is_unlike_function_name(syntax, decl, i))
      view_replace(view, i, i + 1, "\"%s\"", syntax_text(syntax, decl_name(decl)->last));
  }
}

// cuda::std::name, or any name once a using-directive or an alias has opened that namespace.
static gboolean may_be_libcudacxx(const Tokens *tokens, int at) {
  for (int i = 0; i < at; i++) {
    if (tokens_is(tokens, i, "cuda") && tokens_is(tokens, i + 2, "std") &&
        (i + 4 == at || tokens_is(tokens, i + 3, ";")))
      return TRUE;
  }
  return FALSE;
}

// Whether a check below may apply. Finding a token's declaration takes far longer.
static gboolean is_watched(const Tokens *tokens, int at) {
  if (tokens_at(tokens, at)->text[0] == '_' || tokens_in(tokens, at, UNLIKE_IN_LIBCUDACXX))
    return TRUE;
  for (size_t row = 0; row < G_N_ELEMENTS(kUnlike); row++)
    if (tokens_in(tokens, at, kUnlike[row].names)) return TRUE;
  return FALSE;
}

static gboolean check_tokens(const Syntax *syntax, const Reach *reach, GError **error) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    gboolean literal = tokens_at(tokens, i)->kind == TOKEN_LITERAL;
    const Decl *decl = literal || is_watched(tokens, i) ? reach_decl_at(reach, syntax, i) : NULL;
    if (!decl) continue;
    if (tokens_is(tokens, i, "__assert_fail") && tokens_is(tokens, i + 1, "("))
      i = syntax->partners[i + 1];  // only the text of its message differs
    if (literal && is_wide_beyond_ascii(tokens, i))
      return program_refuse(syntax->program, i, "a literal beyond ASCII", error);
    if (literal && has_unlike_escape(syntax_text(syntax, i)))
      return program_refuse(syntax->program, i, "a literal with \\u or \\e", error);
    if (is_unlike_function_name(syntax, decl, i))
      return program_refuse(syntax->program, i, "__func__ in such a function", error);
    if (tokens_in(tokens, i, UNLIKE_IN_LIBCUDACXX) && may_be_libcudacxx(tokens, i))
      return program_refuse(syntax->program, i, "this part of cuda::std", error);
    for (size_t row = 0; row < G_N_ELEMENTS(kUnlike); row++) {
      if (tokens_in(tokens, i, kUnlike[row].names))
        return program_refuse(syntax->program, i, kUnlike[row].what, error);
    }
  }
  return TRUE;
}

gboolean likeness_check(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                        GError **error) {
  if (syntax->unread_from != TOKEN_NONE) {
    return program_refuse(syntax->program, syntax->unread_at,
                          "a declaration that opkiln cannot read", error);
  }
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_INCLUDE &&
        !check_header(syntax, libraries, reach, directive, error))
      return FALSE;
  }
  return check_tokens(syntax, reach, error) && likeness_check_layouts(syntax, reach, error) &&
         likeness_check_dialect(syntax, reach, error) &&
         likeness_check_lookups(syntax, libraries, reach, error);
}
