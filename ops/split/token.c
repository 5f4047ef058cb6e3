#include "ops/split/token.h"

// A `<` that is a comparison has no partner. Giving up early keeps the search linear.
#define MAX_ANGLE_SPAN 2000

Tokens *tokens_new(void) { return g_array_new(FALSE, FALSE, sizeof(Token)); }

int tokens_directive_end(const Tokens *tokens, int hash) {
  int end = hash + 1;
  while ((tokens_at(tokens, end)->flags & (TOKEN_DIRECTIVE | TOKEN_HASH)) == TOKEN_DIRECTIVE) end++;
  return end;
}

static char bracket_at(const Tokens *tokens, int index) {
  const Token *token = tokens_at(tokens, index);
  return (char)(token->kind == TOKEN_PUNCT && !token->text[1] ? token->text[0] : ' ');
}

int tokens_macro_names_end(const Tokens *tokens, int hash) {
  if (tokens_in(tokens, hash + 1, "if elif")) return tokens_directive_end(tokens, hash);
  return tokens_in(tokens, hash + 1, "if* elif* define undef") ? hash + 3 : hash + 2;
}

int tokens_partner(const Tokens *tokens, int index) {
  char own = bracket_at(tokens, index);
  if (!strchr("([{<)]}>", own)) return TOKEN_NONE;
  int step = strchr("([{<", own) ? 1 : -1;
  const char *opening = step > 0 ? "([{" : ")]}";
  const char *closing = step > 0 ? ")]}" : "([{";
  gboolean angle = own == '<' || own == '>';
  int directive = tokens_at(tokens, index)->flags & TOKEN_DIRECTIVE;
  int depth = 0;
  int angles = 0;
  for (int i = index; !angle || ABS(i - index) < MAX_ANGLE_SPAN; i += step) {
    const Token *token = tokens_at(tokens, i);
    int in_directive = token->flags & TOKEN_DIRECTIVE;
    if (token->kind == TOKEN_END || (directive && (!in_directive || (token->flags & TOKEN_HASH))))
      break;
    if (in_directive != directive) continue;
    char c = bracket_at(tokens, i);
    depth += !!strchr(opening, c) - !!strchr(closing, c);
    if (depth < 0 || (angle && c == ';')) break;
    if (depth > 0) continue;
    if (!angle) return i;
    if (c == '<' || c == '>') angles += c == own ? 1 : -1;
    if (angles == 0) return i;
  }
  return TOKEN_NONE;
}

int tokens_before_arguments(const Tokens *tokens, int last) {
  return tokens_is(tokens, last, ">") ? tokens_partner(tokens, last) - 1 : last;
}

int tokens_next_comma(const Tokens *tokens, int from, int to, gboolean angles) {
  for (int i = from; i < to; i++) {
    char c = bracket_at(tokens, i);
    if (c == ',') return i;
    if (!strchr("([{", c) && !(angles && c == '<')) continue;
    int partner = tokens_partner(tokens, i);
    if (partner > i && partner < to) i = partner;
  }
  return to;
}

#define STATEMENT_WORDS "return else do if while for switch case throw"

// Whether the token at `index` can be the last of an operand that a bracket group applies to.
static gboolean ends_operand(const Tokens *tokens, int index) {
  if (tokens_is(tokens, index - 1, "define")) return FALSE;
  if (tokens_is_name(tokens, index)) return !tokens_in(tokens, index, STATEMENT_WORDS);
  if (!tokens_in(tokens, index, ") ] >")) return FALSE;
  int open = tokens_partner(tokens, index);
  if (open == TOKEN_NONE || tokens_is(tokens, open - 2, "define")) return FALSE;
  if (tokens_is(tokens, index, ">")) return tokens_is_name(tokens, open - 1);
  return !tokens_in(tokens, open - 1, "if while for switch constexpr") &&
         !tokens_is(tokens, open + 1, "void");
}

int tokens_expression_start(const Tokens *tokens, int last) {
  int directive = tokens_at(tokens, last)->flags & TOKEN_DIRECTIVE;
  for (int at = last;;) {
    gboolean group = tokens_in(tokens, at, ") ] >");
    if (group) at = tokens_partner(tokens, at);
    if (at == TOKEN_NONE) return TOKEN_NONE;
    if ((tokens_at(tokens, at - 1)->flags & TOKEN_DIRECTIVE) != directive) return at;
    if (group && ends_operand(tokens, at - 1)) {  // f(x),   a[i],   b<c>
      at--;
      continue;
    }
    if (tokens_is(tokens, at - 1, "template")) at--;  // a.template b
    if (!tokens_in(tokens, at - 1, ":: . -> ##")) return at;
    // ::a
    if (tokens_is(tokens, at - 1, "::") && !ends_operand(tokens, at - 2)) return at - 1;
    at -= 2;
    if (at < 0) return TOKEN_NONE;
  }
}

int tokens_find(const Tokens *tokens, int from, int to, const char *words) {
  for (int i = from; i < to; i++)
    if (tokens_in(tokens, i, words)) return i;
  return TOKEN_NONE;
}

gboolean tokens_is_launch(const Tokens *tokens, int index) {
  return tokens_is(tokens, index, "<") && tokens_is(tokens, index + 1, "<") &&
         tokens_is(tokens, index + 2, "<") && !tokens_is(tokens, index - 1, "operator");
}

char *tokens_spell(const Tokens *tokens, int from, int to) {
  GString *text = g_string_new(NULL);
  for (int i = from; i < to; i++) {
    if (i > from && (tokens_at(tokens, i)->flags & TOKEN_SPACED)) g_string_append_c(text, ' ');
    g_string_append(text, tokens_at(tokens, i)->text);
  }
  return g_string_free(text, FALSE);
}

gboolean tokens_are_operator(const Tokens *tokens, int at, const char *text) {
  for (int i = 0; text[i]; i++) {
    const Token *token = tokens_at(tokens, at + i);
    if (token->text[0] != text[i] || token->text[1] || (i && (token->flags & TOKEN_SPACED)))
      return FALSE;
  }
  return TRUE;
}
