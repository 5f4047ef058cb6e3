#include "ops/project/outline.h"

#include "base/files.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/registration.h"

#define TYPE_WORDS "struct class union"
#define PRIVATE_WORDS "static inline constexpr __forceinline__ __inline__ " TENSORFLOW_INLINE_MACROS
#define NOT_DECLARATORS \
  "noexcept throw __attribute__ __declspec __launch_bounds__ __align__ alignas decltype"
#define TYPE_PARTS "const volatile unsigned signed struct class enum typename"
#define MAX_STATEMENT 4000

typedef struct {
  const Tokens *code;  // no preprocessor lines
  Outline *outline;
  GPtrArray *spaces;  // the open namespaces: a name, "" for extern "C", NULL for an anonymous one
  int anonymous;
} Reader;

// One declaration at namespace scope: [from, to), followed by `;` or by a body.
typedef struct {
  int from, to;
  int body_end;  // the `}`, or TOKEN_NONE
  gboolean templated, instantiates;
} Statement;

static void symbol_free(void *data) {
  Symbol *symbol = data;
  g_free(symbol->name);
  g_free(symbol->key);
  g_free(symbol->space);
  g_free(symbol->header);
  g_free(symbol);
}

static gboolean is_own(const Token *token) { return words_end(SOURCE_SUFFIXES, token->file); }

static void mention(Outline *outline, const Tokens *tokens, int from, int to) {
  for (int i = from; i < to; i++) {
    const char *text = tokens_at(tokens, i)->text;
    if (tokens_is_name(tokens, i) && !g_hash_table_contains(outline->mentions, text))
      g_hash_table_add(outline->mentions, g_strdup(text));
  }
}

static gboolean is_parameter_name(const Tokens *tokens, int at) {
  if (!tokens_is_name(tokens, at) || !tokens_in(tokens, at + 1, ", ) = [") ||
      tokens_in(tokens, at, "char short int long double"))
    return FALSE;
  int type = at - 1 - tokens_in(tokens, at - 1, "const struct class enum");
  return tokens_in(tokens, type, "& && > *") || tokens_is_name(tokens, type);
}

// Leaves out what may differ between a declaration and its definition.
static char *spell_key(const Tokens *tokens, int from, int to) {
  GString *key = g_string_new(NULL);
  for (int i = from; i < to; i++) {
    if (tokens_is(tokens, i, "=")) i = tokens_next_comma(tokens, i, to - 1, TRUE);
    if (tokens_in(tokens, i, TYPE_PARTS " __restrict*") || is_parameter_name(tokens, i)) continue;
    g_string_append(key, tokens_at(tokens, i)->text);
  }
  return g_string_free(key, FALSE);
}

static Symbol *add_symbol(const Reader *reader, GPtrArray *list, const Token *name, char *key,
                          gboolean open) {
  const char *space = "";
  for (guint i = 0; i < reader->spaces->len; i++) {
    const char *inner = reader->spaces->pdata[i];
    if (inner && *inner) space = inner;
  }
  Symbol *symbol = g_new0(Symbol, 1);
  *symbol = (Symbol){g_strdup(name->text), key, g_strdup(space),
                     is_own(name) ? NULL : g_strdup(name->file), open};
  g_ptr_array_add(list, symbol);
  return symbol;
}

// The name that ends at `last`, perhaps in template arguments; TOKEN_NONE where there is none.
static int name_before(const Tokens *tokens, int last) {
  if (tokens_is(tokens, last, ">")) {
    int open = tokens_partner(tokens, last);
    last = open == TOKEN_NONE ? TOKEN_NONE : open - 1;
  }
  return tokens_is_name(tokens, last) ? last : TOKEN_NONE;
}

static gboolean is_macro_name(const char *text) { return !strpbrk(text, G_CSET_a_2_z); }

// The `(` of a statement's parameter list, or TOKEN_NONE; `name` gets the name before it.
static int find_parameters(const Tokens *code, const Statement *statement, int *name) {
  int found = TOKEN_NONE;
  for (int i = statement->from; i < statement->to && !tokens_in(code, i, ": = . ->"); i++) {
    if (tokens_is(code, i, "operator")) {
      *name = i;
      return tokens_find(code, i + 2, statement->to, "(");
    }
    if (!tokens_in(code, i, "( <")) continue;
    int before = tokens_is(code, i, "(") ? name_before(code, i - 1) : TOKEN_NONE;
    if (before >= statement->from && !tokens_in(code, before, NOT_DECLARATORS) &&
        (found == TOKEN_NONE || !is_macro_name(tokens_at(code, before)->text))) {
      found = i;
      *name = before;
    }
    i = MAX(i, tokens_partner(code, i));
  }
  return found;
}

static void read_function(const Reader *reader, const Statement *statement, int name, int open) {
  const Tokens *code = reader->code;
  Outline *outline = reader->outline;
  int first = name - tokens_is(code, name - 1, "~");
  int owner = tokens_is(code, first - 1, "::") ? name_before(code, first - 2) : TOKEN_NONE;
  if (owner == TOKEN_NONE && name == statement->from) return;  // a macro's call
  const Token *token = tokens_at(code, name);
  gboolean defines = statement->body_end != TOKEN_NONE || statement->instantiates;
  int end = tokens_partner(code, open) + 1;
  if (defines && owner == TOKEN_NONE && !reader->spaces->len && tokens_is(code, name, "main")) {
    outline->has_main |= !token->doubt;
    return;
  }
  if (tokens_find(code, statement->from, name, PRIVATE_WORDS) != TOKEN_NONE) return;
  if (!defines) {
    if (owner == TOKEN_NONE)
      add_symbol(reader, outline->needs, token, spell_key(code, name, end), statement->templated);
    return;
  }
  if (!is_own(token)) return;
  gboolean open_ended = statement->templated || token->doubt;
  if (owner == TOKEN_NONE) {
    add_symbol(reader, outline->defines, token, spell_key(code, name, end), open_ended);
    return;
  }
  // Tokens do not tell whether the owner is a class or a namespace.
  add_symbol(reader, outline->defines, tokens_at(code, owner), spell_key(code, owner, end), TRUE);
  Symbol *member = add_symbol(reader, outline->defines, token, spell_key(code, name, end), TRUE);
  g_free(member->space);
  member->space = g_strdup(tokens_at(code, owner)->text);
}

// Whether a class's body declares a function without defining it.
static gboolean leaves_members(const Tokens *code, int open, int close) {
  for (int i = open + 1; i < close; i++) {
    if (tokens_is(code, i, "{")) i = MAX(i, tokens_partner(code, i));
    if (tokens_is(code, i, ";") && tokens_in(code, i - 1, ") const override noexcept")) return TRUE;
  }
  return FALSE;
}

// `from` is the token after `struct`.
static void read_type(const Reader *reader, const Tokens *tokens, const Statement *statement,
                      int from) {
  int end = from;
  while (end < statement->to && !tokens_in(tokens, end, ": final ;"))
    end = MAX(end, tokens_in(tokens, end, "( <") ? tokens_partner(tokens, end) : end) + 1;
  int name = name_before(tokens, end - 1);
  if (name < from) return;
  const Token *token = tokens_at(tokens, name);
  gboolean has_body = statement->body_end != TOKEN_NONE;
  if (statement->instantiates && is_own(token)) {
    add_symbol(reader, reader->outline->defines, token, spell_key(tokens, name, end), TRUE);
  } else if (has_body ? leaves_members(tokens, statement->to, statement->body_end)
                      : statement->templated) {
    add_symbol(reader, reader->outline->needs, token, g_strdup(token->text), TRUE);
  }
}

static void read_variable(const Reader *reader, const Statement *statement) {
  const Tokens *code = reader->code;
  int end = tokens_find(code, statement->from, statement->to, "= [");
  int name = (end == TOKEN_NONE ? statement->to : end) - 1;
  if (name <= statement->from || !tokens_is_name(code, name) ||
      tokens_find(code, statement->from, name, PRIVATE_WORDS) != TOKEN_NONE)
    return;
  const Token *token = tokens_at(code, name);
  gboolean declares = tokens_is(code, statement->from, "extern") && !tokens_is(code, end, "=");
  Outline *outline = reader->outline;
  if (declares || is_own(token))
    add_symbol(reader, declares ? outline->needs : outline->defines, token, g_strdup(token->text),
               !declares);
}

static void read_statement(const Reader *reader, Statement statement) {
  const Tokens *code = reader->code;
  if (is_own(tokens_at(code, statement.from)))
    mention(reader->outline, code, statement.from, statement.to);
  if (reader->anonymous || statement.to - statement.from > MAX_STATEMENT ||
      tokens_in(code, statement.from, "using typedef enum static_assert namespace"))
    return;
  gboolean external = tokens_is(code, statement.from, "extern");
  statement.from += external && tokens_is(code, statement.from + 1, "template");
  while (tokens_is(code, statement.from, "template")) {
    gboolean parameters = tokens_is(code, ++statement.from, "<");
    statement.templated = TRUE;
    statement.instantiates = !parameters && !external;
    if (parameters) statement.from = MAX(statement.from, tokens_partner(code, statement.from)) + 1;
  }
  int name = TOKEN_NONE;
  int open = find_parameters(code, &statement, &name);
  if (open != TOKEN_NONE)
    read_function(reader, &statement, name, open);
  else if (tokens_in(code, statement.from, TYPE_WORDS))
    read_type(reader, code, &statement, statement.from + 1);
  else
    read_variable(reader, &statement);
}

// Handles the `{` at `at`, and returns the last token that it used.
static int read_brace(Reader *reader, int from, int at) {
  const Tokens *code = reader->code;
  gboolean linkage = tokens_is(code, at - 2, "extern") && !tokens_is_name(code, at - 1);
  if (linkage || tokens_find(code, from, at, "namespace") != TOKEN_NONE) {
    gboolean anonymous = tokens_is(code, at - 1, "namespace");
    const char *name = linkage ? "" : tokens_at(code, at - 1)->text;
    if (is_own(tokens_at(code, at))) mention(reader->outline, code, from, at);
    g_ptr_array_add(reader->spaces, anonymous ? NULL : (char *)name);
    reader->anonymous += anonymous;
    return at;
  }
  int close = tokens_partner(code, at);
  if (close == TOKEN_NONE) close = (int)code->len;
  read_statement(reader, (Statement){from, at, close});
  gboolean is_class =
      tokens_find(code, from, at, TYPE_WORDS) != TOKEN_NONE && !tokens_is(code, at - 1, ")");
  if (!is_class || is_own(tokens_at(code, at))) {
    mention(reader->outline, code, at, close);
    return close;
  }
  // A header's class uses only what the bodies of its functions do.
  for (int i = at + 1; i < close; i++) {
    int inner = tokens_is(code, i, "{") ? MAX(i, tokens_partner(code, i)) : i;
    mention(reader->outline, code, i, inner);
    i = inner;
  }
  return close;
}

static void read_code(Reader *reader) {
  const Tokens *code = reader->code;
  for (int from = 0, at = 0; at < (int)code->len; at++) {
    if (tokens_is(code, at, "(")) {
      at = tokens_partner(code, at);
      if (at == TOKEN_NONE) return;
      // A macro's call needs no semicolon.
      if (!tokens_in(code, at + 1, "template namespace " TYPE_WORDS)) continue;
      mention(reader->outline, code, from, at);
    } else if (tokens_is(code, at, ";")) {
      read_statement(reader, (Statement){from, at, TOKEN_NONE});
    } else if (tokens_is(code, at, "{")) {
      at = read_brace(reader, from, at);
    } else if (!tokens_is(code, at, "}")) {
      continue;
    } else if (reader->spaces->len) {
      reader->anonymous -= !g_ptr_array_remove_index(reader->spaces, reader->spaces->len - 1);
    }
    from = at + 1;
  }
}

// Instantiations are often written once, in a macro that takes the type.
static void read_macro(const Reader *reader, const Tokens *tokens, int from, int to) {
  mention(reader->outline, tokens, from, to);
  for (int i = from; i < to && is_own(tokens_at(tokens, from)); i++) {
    if (!tokens_is(tokens, i, "template") || !tokens_in(tokens, i + 1, TYPE_WORDS)) continue;
    Statement statement = {i, to, TOKEN_NONE, TRUE, !tokens_is(tokens, i - 1, "extern")};
    read_type(reader, tokens, &statement, i + 2);
  }
}

Outline *outline_read(const Tokens *tokens) {
  Outline *outline = g_new0(Outline, 1);
  Registrations found = registration_read(tokens);
  *outline = (Outline){.ops = found.ops,
                       .kernels = found.kernels,
                       .guesses = found.guesses,
                       .has_ops = found.has_ops,
                       .has_kernels = found.has_kernels,
                       .defines = g_ptr_array_new_with_free_func(symbol_free),
                       .needs = g_ptr_array_new_with_free_func(symbol_free),
                       .mentions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_autoptr(Tokens) code = tokens_new();
  g_autoptr(GPtrArray) spaces = g_ptr_array_new();
  Reader reader = {code, outline, spaces};
  for (int i = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (!(token->flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE))) g_array_append_val(code, *token);
    if ((token->flags & TOKEN_HASH) && tokens_is(tokens, i + 1, "define"))
      read_macro(&reader, tokens, i + 3, tokens_directive_end(tokens, i));
  }
  read_code(&reader);
  return outline;
}

void outline_free(Outline *outline) {
  g_ptr_array_unref(outline->ops);
  g_ptr_array_unref(outline->kernels);
  g_ptr_array_unref(outline->guesses);
  g_ptr_array_unref(outline->defines);
  g_ptr_array_unref(outline->needs);
  g_hash_table_unref(outline->mentions);
  g_free(outline);
}
