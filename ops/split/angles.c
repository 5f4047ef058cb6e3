// Tells a `<` that opens template arguments from one that compares. A wrong answer cannot pass
// unseen: it leaves a `>` over or missing, and the declaration is then not read.
#include "ops/split/parser.h"

#define TYPE_STARTS \
  "void bool char short int long float double signed unsigned const typename struct"

static const TemplateParameter *find_parameter(const Parser *parser, int index) {
  for (guint i = parser->in_scope->len; i > 0; i--) {
    const TemplateParameter *parameter = &g_array_index(parser->in_scope, TemplateParameter, i - 1);
    if (tokens_is(parser->tokens, index, parameter->name)) return parameter;
  }
  return NULL;
}

int angles_meaning(const Parser *parser, int index) {
  const TemplateParameter *parameter = find_parameter(parser, index);
  if (parameter && !tokens_in(parser->tokens, index - 1, ":: . ->")) return parameter->meaning;
  return GPOINTER_TO_INT(
      g_hash_table_lookup(parser->meanings, tokens_at(parser->tokens, index)->text));
}

static gboolean opens_arguments(const Parser *parser, int open) {
  const Tokens *tokens = parser->tokens;
  int name = open - 1;
  // sizeof(T) < 4
  if (!tokens_is_name(tokens, name)) return FALSE;
  // T::template rebind<U>,   vector<int>
  if (tokens_is(tokens, name - 1, "template")) return TRUE;
  if (tokens_in(tokens, open + 1, TYPE_STARTS) && !tokens_in(tokens, open + 2, "( {")) return TRUE;
  gboolean qualified = tokens_is(tokens, name - 1, "::");
  // T::value < 4, since a template there would need the keyword
  if (qualified && find_parameter(parser, name - 2)) return FALSE;
  int meaning = angles_meaning(parser, name);
  // Size<T>::value < 4,   shape.rank < 4
  if (tokens_in(tokens, name - 1, ". ->") || (qualified && tokens_in(tokens, name - 2, "> )")))
    return meaning && !(meaning & MEANS_VALUE);
  // std::array<T, 2>, whatever else the file calls `array`
  if (qualified && tokens_is(tokens, name - 2, "std")) return TRUE;
  // N < 4
  return (meaning & MEANS_TEMPLATE) || !(meaning & MEANS_VALUE);
}

// Whether the token cannot stand directly inside template arguments.
static gboolean ends_arguments(const Parser *parser) {
  if (parser_sees(parser, "template")) return !tokens_in(parser->tokens, parser->at - 1, ":: . ->");
  return parser_sees(parser, "; ) ] } =") || parser->at >= (int)parser->tokens->len;
}

// One operand or operator, or one pair of brackets.
static void skip_item(Parser *parser) {
  if (parser_accept_group(parser, "( [ {")) return;
  if (parser_accept(parser, "operator")) {  // &S::operator(),   &S::operator>
    if (parser_accept_group(parser, "( [")) return;
  }
  parser->at++;
}

gboolean angles_skip(Parser *parser) {
  int open = parser_take(parser);
  gboolean ok = parser_enter(parser);
  while (ok && !parser_sees(parser, ">")) {
    if (ends_arguments(parser))
      ok = FALSE;
    else if (parser_sees(parser, "<") && opens_arguments(parser, parser->at))
      ok = angles_skip(parser);
    else
      skip_item(parser);
  }
  parser_leave(parser);
  if (ok) parser->syntax->partners[open] = parser_take(parser);
  return ok;
}

gboolean angles_skip_expression(Parser *parser, const char *ends) {
  while (!parser_sees(parser, ends)) {
    if (parser_sees(parser, "; ) ] }") || parser->at >= (int)parser->tokens->len) return FALSE;
    int start = parser->at;
    if (parser_sees(parser, "<") && opens_arguments(parser, start)) {  // = Pair<int, int>()
      if (angles_skip(parser)) continue;
    }
    parser->at = start;  // `= limit < 4;` with a name from a library
    skip_item(parser);
  }
  return TRUE;
}
