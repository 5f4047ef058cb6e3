#include "ops/source/bridges.h"

#include "ops/source/bridge_table.h"
#include "ops/source/lexer.h"

typedef struct {
  const TokenBridge *row;
  Strings *elements;  // of the pattern, each with its alternatives parted by spaces
} Active;

static void active_free(void *data) {
  g_ptr_array_unref(((Active *)data)->elements);
  g_free(data);
}

static gboolean is_declaration_of(const Tokens *tokens, int at) {
  if (tokens_in(tokens, at - 1, "struct class union namespace"))
    return tokens_in(tokens, at + 1, "{ : ; =");
  if (tokens_is(tokens, at - 2, "define") || !g_ascii_islower(tokens_at(tokens, at)->text[1]))
    return FALSE;
  int type = tokens_in(tokens, at - 1, "& *") && tokens_is(tokens, at + 1, "(") ? at - 2 : at - 1;
  return tokens_is_name(tokens, type) &&
         !tokens_in(tokens, type, "return else do new throw case") &&
         tokens_in(tokens, at + 1, "= { ( ;") &&
         (tokens_at(tokens, type)->flags & TOKEN_DIRECTIVE) ==
             (tokens_at(tokens, at)->flags & TOKEN_DIRECTIVE);
}

// Maps each name in the user's own text to whether that text declares it.
static GHashTable *collect_names(const Unit *unit) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < (int)unit->tokens->len; i++) {
    const Token *token = tokens_at(unit->tokens, i);
    if (token->kind != TOKEN_NAME || (token->flags & TOKEN_FOREIGN)) continue;
    gboolean declared = g_hash_table_lookup(names, token->text) ||
                        macros_has(unit->macros, token->text) || is_declaration_of(unit->tokens, i);
    g_hash_table_insert(names, (char *)token->text, GINT_TO_POINTER(declared));
  }
  return names;
}

static gboolean uses_any(GHashTable *names, const char *words) {
  GHashTableIter each;
  void *name;
  g_hash_table_iter_init(&each, names);
  while (g_hash_table_iter_next(&each, &name, NULL))
    if (words_have(words, name)) return TRUE;
  return FALSE;
}

static Active *activate(const TokenBridge *row, const Strings *features, GHashTable *names) {
  if (row->when && strings_has(features, row->when + (*row->when == '!')) == (*row->when == '!'))
    return NULL;
  if ((row->needs && !uses_any(names, row->needs)) || (row->unless && uses_any(names, row->unless)))
    return NULL;
  g_autoptr(Strings) elements = strings_split(row->pattern, " ");
  EACH (char, element, elements) {
    g_strdelimit(element, "|", ' ');
    if ((g_ascii_isalpha(*element) || *element == '_') && !uses_any(names, element)) return NULL;
  }
  Active *active = g_new(Active, 1);
  *active = (Active){row, g_steal_pointer(&elements)};
  return active;
}

// A pattern that may start with `::` stands for a whole name, never for the tail of a longer one.
static gboolean is_tail_of_name(const Tokens *tokens, int at) {
  if (tokens_is(tokens, at, "::"))
    return tokens_is_name(tokens, at - 1) && !(tokens_at(tokens, at)->flags & TOKEN_SPACED);
  return tokens_in(tokens, at - 1, ":: . ->");
}

// On a match, [from, to) is what the row replaces.
static gboolean match(const Active *active, const Tokens *tokens, int at, int *from, int *to) {
  if (g_str_has_prefix(active->row->pattern, "?::") && is_tail_of_name(tokens, at)) return FALSE;
  *from = at;
  *to = TOKEN_NONE;
  gboolean skipping = FALSE;
  EACH (const char, element, active->elements) {
    if (words_have("{{ }}", element)) {
      *(*element == '{' ? from : to) = at;
      continue;
    }
    const char *words = element + (*element == '?');
    if (g_str_equal(element, "...")) {
      skipping = TRUE;
      continue;
    }
    for (; skipping && !tokens_in(tokens, at, words); at++)
      if (tokens_is(tokens, at, ";") || at >= (int)tokens->len) return FALSE;
    skipping = FALSE;
    if (*words == '$' ? tokens_is_name(tokens, at) : tokens_in(tokens, at, words))
      at++;
    else if (*element != '?')
      return FALSE;
  }
  if (*to == TOKEN_NONE) *to = at;
  return TRUE;
}

static void insert_text(Unit *unit, Tokens *out, guint at, Token like, const char *text) {
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), like.file, unit->pool);
  for (guint i = 0; i < tokens->len; i++) {
    Token *token = &g_array_index(tokens, Token, i);
    token->line = like.line;
    token->doubt = like.doubt;
    token->flags |= (like.flags & ~TOKEN_SPACED) | (i == 0 ? TOKEN_SPACED : 0);
  }
  g_array_insert_vals(out, at, tokens->data, tokens->len);
}

// The object is the tail of `out`. Returns where reading goes on, or TOKEN_NONE.
static int replace_member(Unit *unit, const Tokens *in, const char *function, int from,
                          Tokens *out) {
  int start = tokens_expression_start(out, (int)out->len - 1);
  if (start < 0) return TOKEN_NONE;
  g_autofree char *opening = g_strconcat(function, tokens_is(in, from, "->") ? "(*(" : "((", NULL);
  insert_text(unit, out, start, *tokens_at(out, start), opening);
  gboolean called = tokens_is(in, from + 2, "(");
  const char *closing = !called ? "))" : tokens_is(in, from + 3, ")") ? ")" : "),";
  insert_text(unit, out, out->len, *tokens_at(in, from), closing);
  return from + 2 + called;
}

static int replace(Unit *unit, const Tokens *in, const TokenBridge *row, int at, int from, int to,
                   Tokens *out) {
  if (row->flags & BRIDGE_MEMBER) return replace_member(unit, in, row->replacement, from, out);
  g_array_append_vals(out, tokens_at(in, at), from - at);
  g_auto(GStrv) around = g_strsplit(row->replacement, "$", 2);
  g_autofree char *text = g_strjoinv(tokens_at(in, to - 1)->text, around);
  insert_text(unit, out, out->len, *tokens_at(in, from), text);
  return to;
}

// Any one of TensorFlow's #include lines may be in a dead branch, so each gets the header.
static void include_header(Unit *unit, const char *header, Tokens *out) {
  g_autofree char *line = g_strdup_printf("#include <%s>", header);
  for (int at = (int)out->len - 1; at > 0; at--) {
    if (!tokens_is(out, at - 1, "include") || !tokens_in(out, at, "<tensorflow/*")) continue;
    Token like = *tokens_at(out, at);
    if (like.flags & TOKEN_FOREIGN) continue;
    like.flags = 0;
    insert_text(unit, out, at + 1, like, line);
  }
}

static gboolean is_in_skim(const Unit *unit, const Token *token) {
  for (int i = 0; i < (int)unit->tokens->len; i++) {
    const Token *other = tokens_at(unit->tokens, i);
    if (other->line == token->line && g_str_equal(other->file, token->file)) return TRUE;
  }
  return FALSE;
}

static int try_row(Unit *unit, const Tokens *in, const Active *active, GHashTable *names, int at,
                   Strings *headers, Tokens *out) {
  const TokenBridge *row = active->row;
  int from;
  int to;
  if (!match(active, in, at, &from, &to)) return TOKEN_NONE;
  if ((row->flags & BRIDGE_UNDECLARED) && g_hash_table_lookup(names, tokens_at(in, to - 1)->text))
    return TOKEN_NONE;
  int next = replace(unit, in, row, at, from, to, out);
  if (row->header) strings_add_once(headers, row->header);
  if (next != TOKEN_NONE && !(row->flags & BRIDGE_QUIET) && is_in_skim(unit, tokens_at(in, at))) {
    g_autofree char *name = tokens_spell(in, row->flags & BRIDGE_MEMBER ? at + 1 : at, to);
    unit_note_bridge(unit, tokens_at(in, at), name, row->reason);
  }
  return next;
}

Tokens *bridges_apply(Unit *unit, const Tokens *text, const Strings *features) {
  g_autoptr(GHashTable) names = collect_names(unit);
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(active_free);
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++) {
    Active *active = activate(row, features, names);
    if (active) g_ptr_array_add(rows, active);
  }
  g_autoptr(Strings) headers = strings_new();
  Tokens *out = tokens_new();
  for (int at = 0, next; at < (int)text->len; at = next) {
    next = TOKEN_NONE;
    gboolean own = !(tokens_at(text, at)->flags & TOKEN_FOREIGN);
    for (guint i = 0; own && i < rows->len && next == TOKEN_NONE; i++)
      next = try_row(unit, text, rows->pdata[i], names, at, headers, out);
    if (next != TOKEN_NONE) continue;
    g_array_append_vals(out, tokens_at(text, at), 1);
    next = at + 1;
  }
  EACH (const char, header, headers) {
    strings_add_once(unit->headers, header);
    include_header(unit, header, out);
  }
  return out;
}
