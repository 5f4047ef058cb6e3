#include "ops/project/outline.h"

#include "base/files.h"
#include "base/memory.h"
#include "ops/split/syntax.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/registration.h"

#define PRIVATE_WORDS "static inline constexpr __forceinline__ __inline__ " TENSORFLOW_INLINE_MACROS
#define TYPE_PARTS "const volatile unsigned signed struct class enum typename"
// The most tokens from the start of a declaration to the end of a declarator that makes a symbol.
#define MAX_HEAD 4000
// What reading may take of memory.
#define TOKEN_COPIES 3
#define MENTION_BYTES 64
#define SYMBOL_BYTES 1024

typedef struct {
  const Syntax *syntax;  // of the file's code, or of a part of a macro's body
  const Tokens *tokens;  // the syntax's
  Outline *outline;      // the result so far
} Reader;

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

// The name of the innermost namespace around a declaration, or "".
static const char *space_of(const Reader *reader, const Decl *decl) {
  const Decl *outer = decl->parent;
  while (outer && outer->kind != DECL_NAMESPACE) outer = outer->parent;
  return outer ? syntax_text(reader->syntax, outer->name.last) : "";
}

// The symbol's key is spelled from its `name` up to `end`.
static void add_symbol(const Reader *reader, GPtrArray *list, int name, int end, const char *space,
                       gboolean open) {
  const Token *token = tokens_at(reader->tokens, name);
  Symbol *symbol = g_new(Symbol, 1);
  *symbol = (Symbol){
      .name = g_strdup(token->text),
      .key = end == name + 1 ? g_strdup(token->text) : spell_key(reader->tokens, name, end),
      .space = g_strdup(space),
      .header = is_own(token) ? NULL : g_strdup(token->file),
      .open = open};
  g_ptr_array_add(list, symbol);
}

// Whether other files cannot link to what the declaration calls `name`.
static gboolean is_private(const Reader *reader, const Decl *decl, int name) {
  return tokens_find(reader->tokens, decl->from, name, PRIVATE_WORDS) != TOKEN_NONE;
}

static gboolean is_templated(const Decl *decl) {
  return decl_is_template(decl) || decl->instantiation;
}

// `template struct S<int>;`, but not with `extern`.
static gboolean instantiates(const Decl *decl) {
  return decl->instantiation && !(decl->specifiers & SPEC_EXTERN);
}

static void read_function(const Reader *reader, const Decl *decl, const Declarator *declarator) {
  Outline *outline = reader->outline;
  int name = declarator->name.last;
  int owner = declarator->name.qualifier;
  int end = reader->syntax->partners[declarator->parameters] + 1;
  const Token *token = tokens_at(reader->tokens, name);
  const char *space = space_of(reader, decl);
  gboolean defines = decl->tail != TOKEN_NONE || instantiates(decl);
  // int main() { ... }
  if (defines && owner == TOKEN_NONE && !decl->parent && g_str_equal(token->text, "main")) {
    outline->has_main |= !token->doubt;
    return;
  }
  if (end - decl->from > MAX_HEAD || is_private(reader, decl, name)) return;
  // void launch(int n);
  if (!defines && owner == TOKEN_NONE)
    add_symbol(reader, outline->needs, name, end, space, is_templated(decl));
  if (!defines || !is_own(token)) return;
  // void launch(int n) { ... }
  if (owner == TOKEN_NONE) {
    add_symbol(reader, outline->defines, name, end, space, is_templated(decl) || token->doubt);
    return;
  }
  // void Owner::launch(int n) { ... }, where the owner may be a class or a namespace
  add_symbol(reader, outline->defines, owner, end, space, TRUE);
  add_symbol(reader, outline->defines, name, end, syntax_text(reader->syntax, owner), TRUE);
}

static void read_variable(const Reader *reader, const Decl *decl, const Declarator *declarator) {
  int name = declarator->name.last;
  if (name - decl->from > MAX_HEAD || is_private(reader, decl, name)) return;
  const char *space = space_of(reader, decl);
  if ((decl->specifiers & SPEC_EXTERN) && !declarator->initialised)  // extern int table[4];
    add_symbol(reader, reader->outline->needs, name, name + 1, space, FALSE);
  else if (is_own(tokens_at(reader->tokens, name)))  // int table[4];
    add_symbol(reader, reader->outline->defines, name, name + 1, space, TRUE);
}

// Whether a class may declare a function without defining it: `void f() const;`, `METHODS(S);`.
static gboolean leaves_members(const Reader *reader, const Decl *decl) {
  EACH (const Decl, member, decl->members) {
    if (tokens_is(reader->tokens, member->to - 1, ";") &&
        tokens_in(reader->tokens, member->to - 2, ") const override noexcept"))
      return TRUE;
  }
  return FALSE;
}

static void read_class(const Reader *reader, const Decl *decl) {
  int name = decl->name.last;
  if (name == TOKEN_NONE || decl->name.to - decl->from > MAX_HEAD) return;
  const char *space = space_of(reader, decl);
  if (instantiates(decl) && is_own(tokens_at(reader->tokens, name))) {
    // template struct S<int>;
    add_symbol(reader, reader->outline->defines, name, decl->name.to, space, TRUE);
  } else if (decl->open == TOKEN_NONE ? is_templated(decl) : leaves_members(reader, decl)) {
    // extern template struct S<int>;   struct S { void f(); };
    add_symbol(reader, reader->outline->needs, name, name + 1, space, TRUE);
  }
}

// Whether a declaration is at namespace scope, and in no anonymous namespace.
static gboolean is_linkable(const Decl *decl) {
  for (const Decl *outer = decl->parent; outer; outer = outer->parent) {
    gboolean anonymous = outer->kind == DECL_NAMESPACE && outer->name.last == TOKEN_NONE;
    if (anonymous || !decl_is_scope(outer)) return FALSE;
  }
  return TRUE;
}

static void read_symbols(const Reader *reader, const Decl *decl) {
  if (!is_linkable(decl) || (decl->specifiers & SPEC_TYPEDEF)) return;
  // MAKE(float);   int NAME(half)(int x) { ... }
  int open = tokens_find(reader->tokens, decl->from, decl->to, "( { =");
  reader->outline->opaque |= is_own(tokens_at(reader->tokens, decl->from)) &&
                             tokens_is(reader->tokens, open, "(") &&
                             tokens_is_capitals(reader->tokens, open - 1);
  if (decl->kind == DECL_CLASS) read_class(reader, decl);
  if (decl->kind != DECL_FUNCTION && decl->kind != DECL_VARIABLE) return;
  // Without its `;` or its body, `A(x) b(y)` may be two calls of macros.
  if (decl->unread && decl->tail == TOKEN_NONE) return;
  for (guint i = 0; i < decl->declarators->len; i++) {
    const Declarator *declarator = decl_declarator(decl, i);
    if (declarator->name.last == TOKEN_NONE) continue;
    if (declarator->parameters == TOKEN_NONE)
      read_variable(reader, decl, declarator);
    else
      read_function(reader, decl, declarator);
  }
}

// Mentions what is inside each pair of braces in [from, to).
static void mention_bodies(const Reader *reader, int from, int to) {
  for (int i = from; i < to; i++) {
    if (!tokens_is(reader->tokens, i, "{")) continue;
    mention(reader->outline, reader->tokens, i, reader->syntax->partners[i]);
    i = reader->syntax->partners[i];
  }
}

// A source uses every name in it. A header uses only those in bodies, and in calls of macros.
static void read_mentions(const Reader *reader, const Decl *decl) {
  const Tokens *tokens = reader->tokens;
  if (decl->parent && !decl_is_scope(decl->parent)) return;
  int end = decl_is_scope(decl) && decl->open != TOKEN_NONE ? decl->open : decl->to;
  // DECLARE(Functor) template <class T>
  gboolean is_call = decl->unread && tokens_is(tokens, end - 1, ")");
  if (is_call || is_own(tokens_at(tokens, decl->from)) || is_own(tokens_at(tokens, end - 1)))
    mention(reader->outline, tokens, decl->from, end);
  else if (decl->kind == DECL_CLASS && decl->open != TOKEN_NONE)
    mention_bodies(reader, decl->open + 1, decl->close);
  else
    mention_bodies(reader, decl->from, end);
}

// Where memory is short, the outline stays partial. The library's build then names the limit.
static gboolean has_room(Outline *outline, gint64 bytes) {
  gboolean room = memory_check(bytes, "", NULL);
  outline->opaque |= !room;
  return room;
}

static void read_code(Outline *outline, const Tokens *code) {
  g_autoptr(Syntax) syntax = syntax_parse_tolerant(code);
  outline->opaque |= syntax->shortage != NULL;
  Reader reader = {.syntax = syntax, .tokens = syntax->tokens, .outline = outline};
  EACH (const Decl, decl, syntax->all) {
    gint64 tokens = decl_is_scope(decl) ? 0 : decl->to - decl->from;
    if (!has_room(outline, tokens * MENTION_BYTES + (gint64)decl->declarators->len * SYMBOL_BYTES))
      return;
    read_mentions(&reader, decl);
    read_symbols(&reader, decl);
  }
}

// Instantiations are often written once, in a macro that takes the type:
// `#define MAKE(T) template struct Functor<T>`.
static void read_macro(Outline *outline, const Tokens *tokens, int from, int to) {
  static const Token kSemicolon = {.text = ";", .file = "", .kind = TOKEN_PUNCT};
  mention(outline, tokens, from, to);
  if (!is_own(tokens_at(tokens, from))) return;
  for (int at = from; at < to; at++) {
    if (!tokens_is(tokens, at, "template") || !tokens_in(tokens, at + 1, "struct class union"))
      continue;
    int start = at - tokens_is(tokens, at - 1, "extern");
    while (at < to && !tokens_is(tokens, at, ";")) at++;
    g_autoptr(Tokens) statement = tokens_new();
    g_array_append_vals(statement, tokens_at(tokens, start), at - start);
    g_array_append_val(statement, kSemicolon);
    read_code(outline, statement);
  }
}

static GHashTable *index_by_name(const GPtrArray *symbols) {
  GHashTable *index = lists_new();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH (Symbol, symbol, symbols) {
    char *whole = g_strjoin("\n", symbol->name, symbol->key, symbol->space,
                            symbol->open ? "open" : "", symbol->header, NULL);
    if (g_hash_table_add(seen, whole)) g_ptr_array_add(lists_at(index, symbol->name), symbol);
  }
  return index;
}

const GPtrArray *outline_defines(const Outline *outline, const char *name) {
  return g_hash_table_lookup(outline->defines_by_name, name);
}

const GPtrArray *outline_needs(const Outline *outline, const char *name) {
  return g_hash_table_lookup(outline->needs_by_name, name);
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
  gboolean room = has_room(outline, TOKEN_COPIES * TOKEN_BYTES * tokens->len);
  for (int i = 0; room && i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (!(token->flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE))) g_array_append_val(code, *token);
    if ((token->flags & TOKEN_HASH) && tokens_is(tokens, i + 1, "define"))
      read_macro(outline, tokens, i + 3, tokens_directive_end(tokens, i));
  }
  read_code(outline, code);
  outline->defines_by_name = index_by_name(outline->defines);
  outline->needs_by_name = index_by_name(outline->needs);
  return outline;
}

void outline_free(Outline *outline) {
  g_ptr_array_unref(outline->ops);
  g_ptr_array_unref(outline->kernels);
  g_ptr_array_unref(outline->guesses);
  g_ptr_array_unref(outline->defines);
  g_ptr_array_unref(outline->needs);
  g_hash_table_unref(outline->defines_by_name);
  g_hash_table_unref(outline->needs_by_name);
  g_hash_table_unref(outline->mentions);
  g_free(outline);
}
