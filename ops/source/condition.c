#include "ops/source/condition.h"

#include "base/bounds.h"

typedef struct {
  gboolean known;  // FALSE where only the compiler can tell
  gint64 number;   // in [0, SAFE_MAGNITUDE]
} Value;

typedef struct {
  Macros *macros;        // says which of the names that are left are undefined
  const Tokens *tokens;  // the condition, with its macros expanded
  int at;                // the next token
  int depth;             // of `(` and `!`, which is limited
  gboolean lost;         // met something that only the compiler can read
} Parser;

// Weakest first. Arithmetic that could overflow or change with signedness is left to the compiler.
static const char *const kLevels[] = {"||", "&&", "== !=", "< > <= >=", "+ -", "*"};
#define SAFE_MAGNITUDE 0x7FFFFFFF

static const Value kUnknown = {.known = FALSE};

static Value known(gint64 number) {
  return number >= 0 && number <= SAFE_MAGNITUDE ? (Value){.known = TRUE, .number = number}
                                                 : kUnknown;
}

static Value parse_level(Parser *parser, size_t level);

static const Token *take(Parser *parser) {
  parser->at++;
  return tokens_at(parser->tokens, parser->at - 1);
}

static Value parse_operand(Parser *parser) {
  const Token *token = take(parser);
  // 0x10UL
  if (token->kind == TOKEN_NUMBER) {
    char *rest;
    gint64 number = g_ascii_strtoll(token->text, &rest, 0);
    return rest[strspn(rest, "uUlL")] ? kUnknown : known(number);
  }
  if (words_have("true false", token->text)) return known(token->text[0] == 't');
  // CUDA_VERSION
  if (token->kind == TOKEN_NAME && !tokens_is(parser->tokens, parser->at, "("))
    return macros_defined(parser->macros, token->text) == TRUTH_NO ? known(0) : kUnknown;
  // __has_feature(x)
  if (token->kind == TOKEN_NAME) {
    int close = tokens_partner(parser->tokens, parser->at);
    parser->lost |= close == TOKEN_NONE;
    parser->at = MAX(close, parser->at) + 1;
    return kUnknown;
  }
  parser->lost |= !words_have("! (", token->text) || parser->depth > LIMIT_NESTING;
  if (parser->lost) return kUnknown;
  parser->depth++;
  Value value;
  if (token->text[0] == '!') {  // !a
    Value operand = parse_operand(parser);
    value = operand.known ? known(!operand.number) : kUnknown;
  } else {  // (a || b)
    value = parse_level(parser, 0);
    const Token *closing = take(parser);
    parser->lost |= !g_str_equal(closing->text, ")");
  }
  parser->depth--;
  return value;
}

static Value apply(const char *op, Value a, Value b) {
  if (op[0] == '|' && ((a.known && a.number) || (b.known && b.number))) return known(1);
  if (op[0] == '&' && ((a.known && !a.number) || (b.known && !b.number))) return known(0);
  if (!a.known || !b.known) return kUnknown;
  switch (op[0]) {
    case '|': return known(0);
    case '&': return known(1);
    case '=': return known(a.number == b.number);
    case '!': return known(a.number != b.number);
    case '<': return known(op[1] ? a.number <= b.number : a.number < b.number);
    case '>': return known(op[1] ? a.number >= b.number : a.number > b.number);
    case '+': return known(a.number + b.number);
    case '-': return known(a.number - b.number);
    default: return known(a.number * b.number);
  }
}

static Value parse_level(Parser *parser, size_t level) {
  if (level == G_N_ELEMENTS(kLevels)) return parse_operand(parser);
  Value value = parse_level(parser, level + 1);
  while (!parser->lost && tokens_in(parser->tokens, parser->at, kLevels[level])) {
    const char *op = take(parser)->text;
    // a <= b, whose operator is two tokens
    if (strchr("<>", op[0]) && tokens_is(parser->tokens, parser->at, "=")) {
      op = op[0] == '<' ? "<=" : ">=";
      parser->at++;
    }
    value = apply(op, value, parse_level(parser, level + 1));
  }
  return value;
}

Truth condition_evaluate(Macros *macros, const Tokens *tokens, int from, int to) {
  g_autoptr(Tokens) line = tokens_new();
  g_autoptr(Tokens) expanded = tokens_new();
  g_array_append_vals(line, tokens_at(tokens, from), to - from);
  for (int i = 0, next; i < (int)line->len; i = next) {
    if (tokens_is(line, i, "defined")) {  // defined X,   defined(X)
      gboolean bracketed = tokens_is(line, i + 1, "(");
      Truth truth = macros_defined(macros, tokens_at(line, i + 1 + bracketed)->text);
      static const char *const kSpellings[] = {"0", "1", "unknown"};
      Token answer = {.text = kSpellings[truth], .kind = TOKEN_NUMBER};
      g_array_append_val(expanded, answer);
      next = i + (bracketed ? 4 : 2);
      continue;
    }
    next = macros_expand(macros, line, i, expanded);
    if (next > i) continue;
    g_array_append_vals(expanded, tokens_at(line, i), 1);
    next = i + 1;
  }
  Parser parser = {.macros = macros, .tokens = expanded};
  Value value = parse_level(&parser, 0);
  if (parser.lost || parser.at != (int)expanded->len || !value.known) return TRUTH_UNKNOWN;
  return value.number ? TRUTH_YES : TRUTH_NO;
}
