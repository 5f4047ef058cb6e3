#include "ops/split/lexer.h"

#include "base/bounds.h"
#include "base/memory.h"

// Up to this size, a text is taken to have a token in each byte, which spares counting them.
#define UNCOUNTED_BYTES (256 << 10)
#define TEXT_COPIES 4

typedef struct {
  const char *at, *end;  // the bytes that are left
  guint32 line;          // of `at`, from 1
  GString *text;         // of the token being read
} Lexer;

static const char *const kOperators[] = {"...", "->*", "::", "->", "##", "++", "--",
                                         "&&",  "||",  "==", "!=", "+=", "-=", "*=",
                                         "/=",  "%=",  "&=", "|=", "^="};

static int newline_length(const char *at, const char *end) {
  if (at >= end || (*at != '\r' && *at != '\n')) return 0;
  return at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
}

// The next character after any line continuations; every line end reads as '\n', the end as 0.
static char peek(Lexer *lexer) {
  while (lexer->at < lexer->end && *lexer->at == '\\') {
    const char *after = lexer->at + 1;
    while (after < lexer->end && (*after == ' ' || *after == '\t')) after++;
    int length = newline_length(after, lexer->end);
    if (!length) break;
    lexer->at = after + length;
    lexer->line++;
  }
  if (lexer->at >= lexer->end) return 0;
  return (char)(*lexer->at == '\r' ? '\n' : *lexer->at ? *lexer->at : ' ');
}

static char skip(Lexer *lexer) {
  char c = peek(lexer);
  if (c == '\n') lexer->line++;
  if (c) lexer->at += c == '\n' ? newline_length(lexer->at, lexer->end) : 1;
  return c;
}

static char take(Lexer *lexer) {
  char c = skip(lexer);
  if (c) g_string_append_c(lexer->text, c);
  return c;
}

// Moves past `text` if it comes next.
static gboolean accept(Lexer *lexer, const char *text) {
  if (peek(lexer) != *text) return FALSE;
  Lexer ahead = *lexer;
  for (; *text; text++)
    if (skip(&ahead) != *text) return FALSE;
  *lexer = ahead;
  return TRUE;
}

static gboolean is_name_part(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

// A literal that is not closed ends with its line, as in the prose of an #error or an #if 0.
static void take_quoted(Lexer *lexer, char closing) {
  take(lexer);
  while (peek(lexer) && peek(lexer) != '\n') {
    char c = take(lexer);
    if (c == closing) return;
    if (c == '\\' && peek(lexer) != '\n') take(lexer);
  }
}

// Inside a raw string a backslash at the end of a line is text.
static void take_raw(Lexer *lexer) {
  const char *open = memchr(lexer->at, '(', MIN(lexer->end - lexer->at, 18));
  if (!open) {
    take_quoted(lexer, '"');
    return;
  }
  g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)(open - lexer->at - 1), lexer->at + 1);
  const char *found = memmem(open, lexer->end - open, closing, strlen(closing));
  const char *stop = found ? found + strlen(closing) : lexer->end;
  while (lexer->at < stop) {
    if (*lexer->at == '\\') {
      g_string_append_c(lexer->text, '\\');
      lexer->at++;
    } else {
      take(lexer);
    }
  }
}

static void take_number(Lexer *lexer) {
  for (char last = take(lexer);; last = take(lexer)) {
    char c = peek(lexer);
    gboolean sign = (c == '+' || c == '-') && strchr("eEpP", last);
    gboolean separator = c == '\'' && lexer->at + 1 < lexer->end && g_ascii_isalnum(lexer->at[1]);
    if (!is_name_part(c) && c != '.' && !sign && !separator) return;
  }
}

static TokenKind take_token(Lexer *lexer, gboolean header_name) {
  char c = peek(lexer);
  // 1'000,   .5e-3f
  if (g_ascii_isdigit(c) ||
      (c == '.' && lexer->at + 1 < lexer->end && g_ascii_isdigit(lexer->at[1]))) {
    take_number(lexer);
    return TOKEN_NUMBER;
  }
  // name,   R"(raw)",   the prefix of u8"text"
  if (is_name_part(c)) {
    while (is_name_part(peek(lexer))) take(lexer);
    c = peek(lexer);
    if (c == '"' && words_have("R LR uR UR u8R", lexer->text->str)) {
      take_raw(lexer);
      return TOKEN_LITERAL;
    }
    if ((c != '"' && c != '\'') || !words_have("L u U u8", lexer->text->str)) return TOKEN_NAME;
  }
  // "text",   'c',   <header.h>
  if (c == '"' || c == '\'' || (c == '<' && header_name)) {
    take_quoted(lexer, (char)(c == '<' ? '>' : c));
    return TOKEN_LITERAL;
  }
  // The digraphs that the preprocessor obeys.
  if (accept(lexer, "%:")) g_string_append(lexer->text, accept(lexer, "%:") ? "##" : "#");
  // ->*, or any one character
  for (size_t i = 0; i < G_N_ELEMENTS(kOperators) && !lexer->text->len; i++)
    if (accept(lexer, kOperators[i])) g_string_append(lexer->text, kOperators[i]);
  if (!lexer->text->len) take(lexer);
  return TOKEN_PUNCT;
}

// Returns whether it skipped anything. A block comment that never ends stays, for the compiler.
static gboolean skip_blank(Lexer *lexer, gboolean *comments_end) {
  if (strchr(" \t\f\v\x1a", peek(lexer))) return skip(lexer) != 0;
  if (accept(lexer, "//")) {
    while (peek(lexer) && peek(lexer) != '\n') skip(lexer);
    return TRUE;
  }
  Lexer start = *lexer;
  if (!*comments_end || !accept(lexer, "/*")) return FALSE;
  while (peek(lexer)) {
    if (accept(lexer, "*/")) return TRUE;
    skip(lexer);
  }
  *lexer = start;
  *comments_end = FALSE;
  return FALSE;
}

// What the tokens so far say about the next one.
typedef enum { AFTER_OTHER, AFTER_HASH, AFTER_HAS_INCLUDE, BEFORE_HEADER_NAME } Context;

static Context context_after(Context before, const Token *token) {
  if (token->flags & TOKEN_HASH) return AFTER_HASH;
  if (!(token->flags & TOKEN_DIRECTIVE)) return AFTER_OTHER;
  if (before == AFTER_HASH && g_str_has_prefix(token->text, "include")) return BEFORE_HEADER_NAME;
  if (before == AFTER_HAS_INCLUDE && g_str_equal(token->text, "(")) return BEFORE_HEADER_NAME;
  return g_str_has_prefix(token->text, "__has_include") ? AFTER_HAS_INCLUDE : AFTER_OTHER;
}

// Returns how many tokens there are. With `tokens` NULL it only counts, and stops past the limit.
static gint64 lex(const char *bytes, size_t size, const char *file, GStringChunk *pool,
                  Tokens *tokens) {
  g_autoptr(GString) text = g_string_new(NULL);
  Lexer lexer = {.at = bytes, .end = bytes + size, .line = 1, .text = text};
  accept(&lexer, "\xEF\xBB\xBF");
  gboolean line_start = TRUE;
  gboolean comments_end = TRUE;
  Context context = AFTER_OTHER;
  guint8 flags = 0;
  gint64 count = 0;
  while (peek(&lexer) && (tokens || count <= LIMIT_UNIT_TOKENS)) {
    if (accept(&lexer, "\n")) {
      line_start = TRUE;
      flags = TOKEN_SPACED;
    } else if (skip_blank(&lexer, &comments_end)) {
      flags |= TOKEN_SPACED;
    } else {
      Token token = {.file = file, .line = lexer.line};
      g_string_truncate(text, 0);
      token.kind = take_token(&lexer, (flags & TOKEN_DIRECTIVE) && context == BEFORE_HEADER_NAME);
      if (line_start && *text->str == '#') flags |= TOKEN_DIRECTIVE | TOKEN_HASH;
      token.flags = flags;
      token.text =
          tokens ? g_string_chunk_insert_len(pool, text->str, (gssize)text->len) : text->str;
      if (tokens) g_array_append_val(tokens, token);
      count++;
      context = context_after(context, &token);
      line_start = FALSE;
      flags &= TOKEN_DIRECTIVE;
    }
  }
  return count;
}

Tokens *lexer_run(const char *bytes, size_t size, const char *file, GStringChunk *pool) {
  Tokens *tokens = tokens_new();
  lex(bytes, size, file, pool, tokens);
  return tokens;
}

Tokens *lexer_read(const char *bytes, size_t size, const char *file, GStringChunk *pool,
                   GError **error) {
  // The text of the longest token, and the pool.
  gint64 texts = TEXT_COPIES * (gint64)size;
  if (!memory_check(texts, file, error)) return NULL;
  gint64 most = size <= UNCOUNTED_BYTES ? (gint64)size : lex(bytes, size, file, NULL, NULL);
  if (most > LIMIT_UNIT_TOKENS) {
    fault_set(error, FAULT_LIMIT, "Split the file, or load its data at run time.",
              "%s has more than the limit of %d tokens", file, LIMIT_UNIT_TOKENS);
    return NULL;
  }
  if (!memory_check(texts + most * TOKEN_BYTES, file, error)) return NULL;
  return lexer_run(bytes, size, file, pool);
}

void lexer_write_line(GString *out, const char *file, guint32 line) {
  g_string_append_printf(out, "#line %u \"", line);
  for (const char *c = file; *c; c++) {
    if ((guchar)*c < ' ' || strchr("\"\\", *c))
      g_string_append_printf(out, "\\%03o", *c);
    else
      g_string_append_c(out, *c);
  }
  g_string_append(out, "\"\n");
}
