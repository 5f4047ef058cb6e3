#include "ops/source/stub.h"

#define QUALIFIER_WORDS                                                                        \
  "const volatile __restrict__ __restrict restrict __grid_constant__ struct class union enum " \
  "typename register template"
#define TYPE_WORDS "void bool char short int long float double signed unsigned auto"

// The index of the name in the declaration [from, to), or TOKEN_NONE with `place` set to where one
// would go. A template's type parameter has `class` or `typename` for its type.
static int find_name(const Tokens *code, int from, int to, gboolean of_template, int *place) {
  for (int i = from; i < to; i++) {
    int partner = tokens_in(code, i, "( [ <") ? tokens_partner(code, i) : TOKEN_NONE;
    if (tokens_is(code, i, "(") && tokens_in(code, i + 1, "* &") && partner > i) {
      to = partner;
    } else if (tokens_is(code, i, "=") || (tokens_is(code, i, "[") && i > from)) {
      to = i;
    } else if (partner > i) {
      i = partner;
    }
  }
  *place = to;
  int last = to - 1;
  if (!tokens_is_name(code, last) || tokens_in(code, last, QUALIFIER_WORDS " " TYPE_WORDS) ||
      tokens_is(code, last - 1, "::"))
    return TOKEN_NONE;
  if (of_template && last > from) return last;
  for (int i = from; i < last; i++)
    if (!tokens_in(code, i, QUALIFIER_WORDS)) return last;
  return TOKEN_NONE;
}

// The parameters in the brackets at `open` as a list of arguments, naming those that have no name.
static char *list_arguments(View *view, const Skeleton *skeleton, int open, const char *kernel) {
  const Tokens *code = skeleton->code;
  int close = tokens_partner(code, open);
  if (close == TOKEN_NONE ||
      skeleton_origin(skeleton, close) - skeleton_origin(skeleton, open) != close - open)
    return NULL;
  gboolean of_template = tokens_is(code, open, "<");
  g_autoptr(Strings) arguments = strings_new();
  for (int from = open + 1, to; from < close; from = to + 1) {
    to = tokens_next_comma(code, from, close, TRUE);
    if (to == from + 1 && tokens_is(code, from, "void")) break;
    int place;
    int at = find_name(code, from, to, of_template, &place);
    g_autofree char *made = g_strdup_printf("opkiln_%c%u", of_template ? 't' : 'p', arguments->len);
    const char *name =
        at == TOKEN_NONE || tokens_is(code, at, kernel) ? made : tokens_at(code, at)->text;
    if (at == TOKEN_NONE)
      view_insert(view, skeleton_origin(skeleton, place), "%s", made);
    else if (name == made)
      view_replace(view, skeleton_origin(skeleton, at), made);
    gboolean pack = tokens_is(code, (at == TOKEN_NONE ? place : at) - 1, "...");
    strings_printf(arguments, "%s%s", name, pack ? "..." : "");
  }
  return strings_join(arguments, ", ");
}

gboolean stub_kernel(View *view, const Skeleton *skeleton, const Decl *kernel) {
  const Tokens *code = skeleton->code;
  if (kernel->parameters == TOKEN_NONE) return FALSE;
  const char *name = tokens_at(code, kernel->name)->text;
  if (macros_traits(view->unit->macros, name) & TRAIT_GLOBAL) return FALSE;
  gboolean primary = kernel->template != TOKEN_NONE && !tokens_is(code, kernel->template + 1, ">");
  g_autofree char *arguments = list_arguments(view, skeleton, kernel->parameters, name);
  g_autofree char *types = primary ? list_arguments(view, skeleton, kernel->template, name) : NULL;
  if (!arguments || (primary && !types)) return FALSE;
  g_autofree char *self = primary ? g_strdup_printf("%s<%s>", name, types)
                                  : tokens_spell(code, kernel->name, kernel->parameters);
  int open = skeleton_origin(skeleton, kernel->body);
  view_drop(view, open, skeleton_origin(skeleton, kernel->body_end) + 1);
  view_insert(view, open, "{ ::opkiln::Stub<decltype(::opkiln::sig(%s)), %s >::call(%s); }",
              arguments, self, arguments);
  return TRUE;
}

int stub_launch_end(const Tokens *tokens, int at) {
  for (int i = at + 3; tokens_at(tokens, i)->kind != TOKEN_END; i++) {
    if ((tokens_at(tokens, i)->flags & TOKEN_HASH) || tokens_in(tokens, i, "; ) }") ||
        tokens_is_launch(tokens, i))
      break;
    if (tokens_in(tokens, i, "( [ {") && (i = tokens_partner(tokens, i)) == TOKEN_NONE) break;
    if (tokens_is(tokens, i, ">") && tokens_is(tokens, i + 1, ">") &&
        tokens_is(tokens, i + 2, ">") && !tokens_is(tokens, i + 3, ">"))
      return i;
  }
  return TOKEN_NONE;
}

// `k<<<c>>>(a)` becomes `configure(c) ? void() : k(a)`, which needs no look at the arguments: in a
// macro they may stand outside its body.
gboolean stub_launch(View *view, int at) {
  const Tokens *tokens = view->unit->tokens;
  int end = stub_launch_end(tokens, at);
  int start = tokens_expression_start(tokens, at - 1);
  if (end == TOKEN_NONE || start < 0 || tokens_is(tokens, start - 1, "define") ||
      (tokens_at(tokens, start)->flags & TOKEN_HASH))
    return FALSE;
  g_autofree char *configuration = tokens_spell(tokens, at + 3, end);
  view_drop(view, at, end + 3);
  view_insert(view, start, "::opkiln::configure(%s) ? void() :", configuration);
  return TRUE;
}
