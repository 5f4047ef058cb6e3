#include "ops/split/program.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/memory.h"
#include "ops/split/lexer.h"

#define SPACE_ATTRIBUTES "global device host shared constant managed"
#define DEVICE_ATTRIBUTE "((device))"
// What the declarations and the views of a program may take, as copies of its tokens.
#define LATER_COPIES 4

// Walks the preprocessor's output, a directive or a run of code lines at a time.
typedef struct {
  const char *at;
  GString *file;     // as the last line marker names it
  guint32 line;      // of `at`
  int system_depth;  // how many files deep it is in a system header; 0 in the user's
} Reader;

typedef struct {
  const char *text;  // not ended by a NUL
  size_t size;
  guint32 line;
} Piece;

// `# 12 "name" 1 3`: the flag 1 enters a file, and 2 returns to one.
static void read_line_marker(Reader *reader, const Piece *piece) {
  g_autofree char *text = g_strndup(piece->text, piece->size);
  char *open = strchr(text, '"');
  char *close = strrchr(text, '"');
  if (open == close) return;
  reader->line = (guint32)strtoul(text + 1, NULL, 10);
  long flag = strtol(close + 1, NULL, 10);
  *close = '\0';
  g_autofree char *name = g_strcompress(open + 1);
  g_string_assign(reader->file, name);
  if (flag == 1 && (reader->system_depth || *name == '/')) reader->system_depth++;
  if (flag == 2 && reader->system_depth) reader->system_depth--;
}

// The end of the raw string whose quote is at `quote`, as in R"x( ... )x"; else after the quote.
static const char *skip_raw_string(const char *quote) {
  size_t length = strcspn(quote + 1, "(\" \\)\n");
  if (quote[1 + length] != '(') return quote + 1;
  g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)length, quote + 1);
  const char *end = strstr(quote, closing);
  return end ? end + strlen(closing) : quote + 1;
}

// Whether the quote is a digit separator, as in 1'000, and does not follow a prefix, as in u8'a'.
static gboolean is_in_number(const char *start, const char *quote) {
  const char *word = quote;
  while (word > start && (g_ascii_isalnum(word[-1]) || word[-1] == '_')) word--;
  return word < quote && (g_ascii_isdigit(*word) || (word > start && word[-1] == '\''));
}

// The end of a line of code. Only a raw string carries one past a line break.
static const char *end_of_line(const char *start) {
  const char *at = start;
  for (at += strcspn(at, "\"'\n"); *at && *at != '\n'; at += strcspn(at, "\"'\n")) {
    char quote = *at;
    if (quote == '\'' && is_in_number(start, at)) {
      at++;
      continue;
    }
    if (quote == '"' && at > start && at[-1] == 'R') {
      at = skip_raw_string(at);
      continue;
    }
    for (at++; *at && *at != quote && *at != '\n'; at++) at += at[0] == '\\' && at[1];
    at += *at == quote;
  }
  return at;
}

static gboolean next_piece(Reader *reader, Piece *piece) {
  while (*reader->at) {
    const char *start = reader->at + strspn(reader->at, " ");
    const char *end = *start == '#' ? strchrnul(start, '\n') : end_of_line(start);
    *piece = (Piece){.text = start, .size = end - start, .line = reader->line};
    for (const char *c = start; c <= end; c++) reader->line += *c == '\n';
    reader->at = *end ? end + 1 : end;
    if (g_str_has_prefix(start, "# ") && g_ascii_isdigit(start[2]))
      read_line_marker(reader, piece);
    else if (piece->size)
      return TRUE;
  }
  return FALSE;
}

// __attribute__((device)) float norm(Vec v)  ->  norm
static void note_device_functions(const Piece *piece, Strings **functions) {
  const char *at = memmem(piece->text, piece->size, DEVICE_ATTRIBUTE, strlen(DEVICE_ATTRIBUTE));
  if (!at) return;
  GStringChunk *pool = g_string_chunk_new(512);
  g_autoptr(Tokens) tokens = lexer_run(at, strnlen(at, 512), "", pool);
  int name = 0;
  while (name < (int)tokens->len &&
         !(tokens_is_name(tokens, name) && tokens_is(tokens, name + 1, "(") &&
           !tokens_in(tokens, name, "__attribute__ decltype sizeof") &&
           !tokens_is(tokens, name - 1, "(")))
    name++;
  if (!*functions) *functions = strings_new();
  if (name < (int)tokens->len) strings_add(*functions, tokens_at(tokens, name)->text);
  g_string_chunk_free(pool);
}

static const char *keep_quoted(Program *program, const char *line) {
  const char *open = strchr(line, '"');
  const char *close = strrchr(line, '"');
  g_autofree char *inner = open < close ? g_strndup(open + 1, close - open - 1) : g_strdup("");
  g_autofree char *text = g_strcompress(inner);
  return g_string_chunk_insert(program->pool, text);
}

static const char *keep_word(Program *program, const char *at) {
  at += strspn(at, " ");
  return g_string_chunk_insert_len(program->pool, at, (gssize)strcspn(at, " ("));
}

// `header` holds what the last system header gave, for the mark that follows it.
static void add_directive(Program *program, const Piece *piece, const char *file,
                          Directive *header) {
  g_autofree char *line = g_strndup(piece->text, piece->size);
  Directive directive = {.kind = DIRECTIVE_PRAGMA};
  if (g_str_has_prefix(line, PROGRAM_MARK "include ")) {
    directive = *header;
    *header = (Directive){.kind = DIRECTIVE_INCLUDE};
    directive.name = keep_quoted(program, line);
  } else if (g_str_has_prefix(line, PROGRAM_MARK "macro ")) {
    directive.kind = DIRECTIVE_MACRO;
    directive.name = keep_word(program, line + strlen(PROGRAM_MARK "macro "));
    directive.text = keep_quoted(program, line);
  } else {
    directive.name = keep_word(program, strchrnul(line, ' '));
    directive.text = g_string_chunk_insert(program->pool, line);
  }
  directive.before = (int)program->tokens->len;
  directive.file = file;
  directive.line = piece->line;
  g_array_append_val(program->directives, directive);
}

// Runs of the lexer's tokens that are one token here, longest first.
static const struct {
  const char *spelled, *whole;
} kJoined[] = {
    {"<<=", "<<="}, {">>=", ">>="}, {"<<", "<<"}, {"<=", "<="}, {">=", ">="},
    {"<%", "{"},    {"%>", "}"},    {"<:", "["},  {":>", "]"},
};

// The operators that have a word for another spelling.
static const struct {
  const char *word, *symbol;
} kWorded[] = {
    {"and", "&&"},   {"and_eq", "&="}, {"bitand", "&"},  {"bitor", "|"},
    {"compl", "~"},  {"not", "!"},     {"not_eq", "!="}, {"or", "||"},
    {"or_eq", "|="}, {"xor", "^"},     {"xor_eq", "^="},
};

// The spaces keep a symbol from joining its neighbours.
static void respell_worded(Tokens *tokens) {
  for (int i = 0; i < (int)tokens->len; i++) {
    for (size_t row = 0; tokens_is_name(tokens, i) && row < G_N_ELEMENTS(kWorded); row++) {
      if (!tokens_is(tokens, i, kWorded[row].word)) continue;
      Token *token = &g_array_index(tokens, Token, i);
      token->text = kWorded[row].symbol;
      token->kind = TOKEN_PUNCT;
      token->flags |= TOKEN_SPACED;
      if (i + 1 < (int)tokens->len) token[1].flags |= TOKEN_SPACED;
    }
  }
}

// Makes `token` the one that starts at `at`, and returns how many of the lexer's it takes.
static int join_tokens(Program *program, const Tokens *raw, int at, Token *token) {
  if (tokens_is(raw, at, "__attribute__") && tokens_is(raw, at + 4, ")") &&
      tokens_in(raw, at + 3, SPACE_ATTRIBUTES) && tokens_is(raw, at + 5, ")")) {
    g_autofree char *keyword = g_strdup_printf("__%s__", tokens_at(raw, at + 3)->text);
    token->text = g_string_chunk_insert_const(program->pool, keyword);
    return 6;
  }
  // CUDA's macro makes `__attribute__((__noinline__))` an attribute inside an attribute.
  if (tokens_is(raw, at, "__attribute__") && tokens_is(raw, at + 3, "noinline") &&
      tokens_in(raw, at - 1, "( ,") && tokens_is(raw, at + 4, ")") &&
      tokens_in(raw, at + 6, ") ,")) {
    token->text = "noinline";
    return 6;
  }
  if (token->kind != TOKEN_PUNCT || !strchr("<>%:", token->text[0])) return 1;
  if (tokens_is_launch(raw, at)) {  // also `<< <`, as some editors leave it
    token->text = "<<<";
    return 3;
  }
  for (size_t row = 0; row < G_N_ELEMENTS(kJoined); row++) {
    if (!tokens_are_operator(raw, at, kJoined[row].spelled)) continue;
    token->text = kJoined[row].whole;
    return (int)strlen(kJoined[row].spelled);
  }
  return 1;
}

// The preprocessor may break a line anywhere, so tokens are joined once all are there.
static void join_all(Program *program) {
  g_autoptr(Tokens) raw = program->tokens;
  program->tokens = tokens_new();
  guint directive = 0;
  for (int at = 0; at <= (int)raw->len;) {
    for (; directive < program->directives->len; directive++) {
      Directive *next = &g_array_index(program->directives, Directive, directive);
      if (next->before > at) break;
      next->before = (int)program->tokens->len;
    }
    Token token = *tokens_at(raw, at);
    at += join_tokens(program, raw, at, &token);
    if (token.kind != TOKEN_END) g_array_append_val(program->tokens, token);
  }
}

static gboolean add_code(Program *program, const Piece *piece, const char *file, gboolean foreign,
                         GError **error) {
  g_autoptr(Tokens) tokens = lexer_read(piece->text, piece->size, file, program->pool, error);
  if (!tokens) return FALSE;
  guint total = program->tokens->len + tokens->len;
  if (total > LIMIT_UNIT_TOKENS) {
    return fault_set(error, FAULT_LIMIT, "Simplify the macros, or split the file.",
                     "%s:%u: the preprocessed file has more than the limit of %d tokens", file,
                     piece->line, LIMIT_UNIT_TOKENS);
  }
  gboolean doubled = g_bit_storage(total) > g_bit_storage(program->tokens->len);
  if (doubled && !memory_check(2 * TOKEN_BYTES * total, file, error)) return FALSE;
  for (guint i = 0; i < tokens->len; i++) {
    Token *token = &g_array_index(tokens, Token, i);
    token->line += piece->line - 1;
    token->flags = (i == 0 ? TOKEN_SPACED : token->flags & TOKEN_SPACED);
    if (foreign) token->flags |= TOKEN_FOREIGN;
  }
  g_array_append_vals(program->tokens, tokens->data, tokens->len);
  return TRUE;
}

static void directive_clear(void *data) {
  g_clear_pointer(&((Directive *)data)->functions, g_ptr_array_unref);
}

Program *program_read(const char *text, const Strings *foreign, GError **error) {
  g_autoptr(Program) program = g_new(Program, 1);
  *program = (Program){.tokens = tokens_new(),
                       .directives = g_array_new(FALSE, FALSE, sizeof(Directive)),
                       .pool = g_string_chunk_new(1 << 16)};
  g_array_set_clear_func(program->directives, directive_clear);
  g_autoptr(GString) name = g_string_new(NULL);
  Reader reader = {.at = text, .file = name, .line = 1};
  Directive header = {.kind = DIRECTIVE_INCLUDE};
  gboolean ok = TRUE;
  for (Piece piece; ok && next_piece(&reader, &piece);) {
    if (reader.system_depth) {
      header.has_code |= *piece.text != '#';
      note_device_functions(&piece, &header.functions);
      continue;
    }
    const char *file = g_string_chunk_insert_const(program->pool, name->str);
    if (*piece.text == '#')
      add_directive(program, &piece, file, &header);
    else
      ok = add_code(program, &piece, file, strings_has(foreign, file), error);
  }
  directive_clear(&header);
  const char *last = tokens_at(program->tokens, (int)program->tokens->len - 1)->file;
  if (!ok || !memory_check(LATER_COPIES * TOKEN_BYTES * program->tokens->len, last, error))
    return NULL;
  join_all(program);
  respell_worded(program->tokens);
  return g_steal_pointer(&program);
}

void program_free(Program *program) {
  g_array_unref(program->tokens);
  g_array_unref(program->directives);
  g_string_chunk_free(program->pool);
  g_free(program);
}

gboolean program_library_has(const char *text, const char *name) {
  g_autoptr(GString) file = g_string_new(NULL);
  Reader reader = {.at = text, .file = file, .line = 1};
  GStringChunk *pool = g_string_chunk_new(1 << 12);
  int depth = 0;          // of brackets whose names are not visible outside
  gboolean open = FALSE;  // whether the next `{` is that of a namespace, an enum or extern "C"
  gboolean found = FALSE;
  for (Piece piece; !found && next_piece(&reader, &piece);) {
    if (!reader.system_depth || *piece.text == '#') continue;
    g_string_chunk_clear(pool);
    g_autoptr(Tokens) tokens = lexer_read(piece.text, piece.size, "", pool, NULL);
    found = !tokens;  // it may
    for (int i = 0; tokens && i < (int)tokens->len; i++) {
      char c = tokens_at(tokens, i)->text[0];
      found |= !depth && tokens_is(tokens, i, name);
      if (c == '(' || (c == '{' && (depth || !open))) depth++;
      if ((c == ')' || c == '}') && depth) depth--;
      if (c == ';' || c == '{') open = FALSE;
      if (!depth && (c == '"' || tokens_in(tokens, i, "namespace enum"))) open = TRUE;
    }
  }
  g_string_chunk_free(pool);
  return found;
}

G_DEFINE_QUARK(opkiln_split_refusal, split_refusal)

gboolean split_refuse(const char *file, guint32 line, const char *what, GError **error) {
  g_set_error(error, SPLIT_REFUSAL, 0, "%s:%u: %s", file, line, what);
  return FALSE;
}

gboolean program_refuse(const Program *program, int index, const char *what, GError **error) {
  const Token *where = tokens_at(program->tokens, MIN(index, (int)program->tokens->len - 1));
  return split_refuse(where->file, where->line, what, error);
}
