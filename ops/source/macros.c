#include "ops/source/macros.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "ops/split/lexer.h"

typedef struct {
  Truth defined;        // as the last #define, #undef or assumption left it
  guint branch;         // the undecided branch that set `defined`, or 0
  guint headers;        // for an #undef: how many system headers had come; 0 if it holds regardless
  Strings *parameters;  // NULL for an object-like macro
  gboolean variadic;    // the last parameter takes the remaining arguments
  gboolean active;      // it is being expanded, and so stands for itself
  gboolean has_definition;  // some branch has a #define of it
  Tokens *body;             // the last definition; NULL where only `defined` is known
  gboolean declares;        // one of its definitions gives it TRAIT_DECLARES
} Macro;

struct Macros {
  GStringChunk *pool;         // for the texts of the tokens that expansion makes
  const char *device_macros;  // see macros_new
  GHashTable *table;          // name -> Macro
  GHashTable *users;          // name -> GPtrArray: the names of the macros that get its trait
  GArray *open_branches;      // guint: the number of each open undecided branch, innermost last
  guint branches;             // how many undecided branches have been opened
  guint headers;              // how many system headers have come, plus 1
  guint counter;              // how often __COUNTER__ was expanded
  int depth;                  // of the macros being expanded
  gint64 work;                // tokens and bytes that expansion has made; limited
  gint64 checked_work;        // how far `work` may go before memory is checked again
  GError *failure;            // why expansion was cut short, or NULL
};

#define DECLARING_WORDS                                                 \
  "__global__ __device__ __constant__ __shared__ __managed__ __host__ " \
  "constexpr struct class union enum namespace using typedef template const"

static void macro_free(void *data) {
  Macro *macro = data;
  g_clear_pointer(&macro->parameters, g_ptr_array_unref);
  g_clear_pointer(&macro->body, g_array_unref);
  g_free(macro);
}

Macros *macros_new(GStringChunk *pool, const char *device_macros) {
  Macros *macros = g_new0(Macros, 1);
  *macros = (Macros){.pool = pool,
                     .device_macros = device_macros,
                     .table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, macro_free),
                     .open_branches = g_array_new(FALSE, FALSE, sizeof(guint)),
                     .users = lists_new(),
                     .headers = 1};
  return macros;
}

void macros_free(Macros *macros) {
  g_hash_table_unref(macros->table);
  g_hash_table_unref(macros->users);
  g_array_unref(macros->open_branches);
  g_clear_error(&macros->failure);
  g_free(macros);
}

static Macro *reset(Macros *macros, const char *name, Truth defined) {
  Macro *macro = g_hash_table_lookup(macros->table, name);
  if (!macro) {
    macro = g_new0(Macro, 1);
    g_hash_table_insert(macros->table, g_strdup(name), macro);
  }
  g_clear_pointer(&macro->parameters, g_ptr_array_unref);
  g_clear_pointer(&macro->body, g_array_unref);
  GArray *open = macros->open_branches;
  macro->branch = open->len ? g_array_index(open, guint, open->len - 1) : 0;
  macro->defined = defined;
  macro->headers = 0;
  macro->variadic = FALSE;
  return macro;
}

static void spread_declaring(Macros *macros, const char *first) {
  g_autoptr(GPtrArray) reached = g_ptr_array_new();
  g_ptr_array_add(reached, (char *)first);
  EACH (const char, name, reached) {
    Macro *macro = g_hash_table_lookup(macros->table, name);
    if (macro->declares) continue;
    macro->declares = TRUE;
    const GPtrArray *users = g_hash_table_lookup(macros->users, name);
    EACH (char, user, users) g_ptr_array_add(reached, user);
  }
}

// Records that a definition of `user` has the name `used`, which may be defined later.
static void add_use(Macros *macros, const char *user, const char *used) {
  if (macros_traits(macros, used) & TRAIT_DECLARES) {
    spread_declaring(macros, user);
    return;
  }
  g_ptr_array_add(lists_at(macros->users, used), (char *)user);
}

void macros_define(Macros *macros, const Tokens *tokens, int from, int to) {
  if (from >= to || !tokens_is_name(tokens, from)) return;
  const char *name = tokens_at(tokens, from)->text;
  Macro *macro = reset(macros, name, TRUTH_YES);
  int at = from + 1;
  // F(a, ...) has parameters, and F (a) has none
  if (at < to && tokens_is(tokens, at, "(") && !(tokens_at(tokens, at)->flags & TOKEN_SPACED)) {
    macro->parameters = strings_new();
    for (at++; at < to && !tokens_is(tokens, at, ")"); at++) {
      if (tokens_is_name(tokens, at)) strings_add(macro->parameters, tokens_at(tokens, at)->text);
      if (!tokens_is(tokens, at, "...")) continue;
      macro->variadic = TRUE;
      if (!tokens_is_name(tokens, at - 1)) strings_add(macro->parameters, "__VA_ARGS__");
    }
    at = MIN(at + 1, to);
  }
  macro->body = tokens_new();
  g_array_append_vals(macro->body, tokens_at(tokens, at), to - at);
  macro->has_definition = TRUE;
  for (; at < to && !macro->declares; at++)
    if (tokens_is_name(tokens, at)) add_use(macros, name, tokens_at(tokens, at)->text);
}

void macros_define_text(Macros *macros, const char *definition) {
  size_t name = strcspn(definition, "=");
  g_autofree char *line = g_strdup_printf("%.*s %s", (int)name, definition,
                                          definition[name] ? definition + name + 1 : "1");
  g_autoptr(Tokens) tokens = lexer_run(line, strlen(line), "<command line>", macros->pool);
  macros_define(macros, tokens, 0, (int)tokens->len);
}

void macros_undefine(Macros *macros, const char *name) {
  Macro *macro = reset(macros, name, TRUTH_NO);
  macro->headers = macros->headers;
}

void macros_assume(Macros *macros, const char *name, gboolean defined) {
  reset(macros, name, defined ? TRUTH_YES : TRUTH_NO);
}

void macros_pass_header(Macros *macros) { macros->headers++; }

void macros_enter_branch(Macros *macros) {
  macros->branches++;
  g_array_append_val(macros->open_branches, macros->branches);
}

void macros_leave_branch(Macros *macros) {
  g_assert(macros->open_branches->len > 0);
  g_array_set_size(macros->open_branches, macros->open_branches->len - 1);
}

Truth macros_defined(const Macros *macros, const char *name) {
  const Macro *macro = g_hash_table_lookup(macros->table, name);
  if (!macro || (macro->headers && macro->headers != macros->headers)) return TRUTH_UNKNOWN;
  gboolean holds = macro->branch == 0;
  for (guint i = 0; i < macros->open_branches->len; i++)
    holds |= g_array_index(macros->open_branches, guint, i) == macro->branch;
  return holds ? macro->defined : TRUTH_UNKNOWN;
}

gboolean macros_has(const Macros *macros, const char *name) {
  const Macro *macro = g_hash_table_lookup(macros->table, name);
  return macro && macro->has_definition;
}

int macros_traits(Macros *macros, const char *name) {
  if (words_have(DECLARING_WORDS, name) || words_have(macros->device_macros, name))
    return TRAIT_DECLARES;
  const Macro *macro = g_hash_table_lookup(macros->table, name);
  if (!macro) return 0;
  gboolean brackets = macro->body && tokens_is_launch(macro->body, 0);
  return (macro->declares ? TRAIT_DECLARES : 0) | (brackets ? TRAIT_BRACKETS : 0);
}

gboolean macros_check(const Macros *macros, const char *file, GError **error) {
  if (macros->failure)
    g_propagate_prefixed_error(error, g_error_copy(macros->failure), "%s: ", file);
  return !macros->failure;
}

// Returns whether expansion may make this many more tokens or bytes.
static gboolean spend(Macros *macros, gint64 work) {
  if (macros->failure) return FALSE;
  macros->work += work;
  if (macros->depth > LIMIT_NESTING || macros->work >= LIMIT_UNIT_TOKENS) {
    return fault_set(&macros->failure, FAULT_LIMIT, "Simplify the macros.",
                     "macros nest more than %d deep or expand to more than %d tokens",
                     LIMIT_NESTING, LIMIT_UNIT_TOKENS);
  }
  if (macros->work <= macros->checked_work) return TRUE;
  macros->checked_work = macros->work + macros->work / 4;
  // Each token goes on to the caller's array, and to the skim's.
  return memory_check(2 * macros->checked_work * TOKEN_BYTES, "the macros' expansion",
                      &macros->failure);
}

// A copy shares the text of a long token, but whoever spells the copy needs the bytes.
static gboolean copy_range(Macros *macros, const Tokens *tokens, int from, int to, Tokens *out) {
  for (int i = from; i < to; i++) {
    if (!spend(macros, 1 + (gint64)(strlen(tokens_at(tokens, i)->text) / sizeof(Token))))
      return FALSE;
  }
  g_array_append_vals(out, tokens_at(tokens, from), to - from);
  return TRUE;
}

static void append_text(Macros *macros, const char *text, Tokens *out) {
  if (!spend(macros, (gint64)strlen(text))) return;
  g_autoptr(Tokens) lexed = lexer_run(text, strlen(text), "", macros->pool);
  g_array_append_vals(out, lexed->data, lexed->len);
}

static void expand_range(Macros *macros, const Tokens *tokens, int from, int to, Tokens *out) {
  g_autoptr(Tokens) range = tokens_new();
  if (!copy_range(macros, tokens, from, to, range)) return;
  for (int i = 0; i < (int)range->len;) {
    int next = macros_expand(macros, range, i, out);
    if (next == i) g_array_append_vals(out, tokens_at(range, i), 1);
    i = MAX(next, i + 1);
  }
}

// Fills `bounds` with the index of the `(`, of each separating comma, and of the `)`.
static gboolean find_arguments(const Macro *macro, const Tokens *tokens, int open, GArray *bounds) {
  if (!tokens_is(tokens, open, "(")) return FALSE;
  g_array_append_val(bounds, open);
  for (int i = open + 1, depth = 0; i < (int)tokens->len; i++) {
    if (tokens_at(tokens, i)->flags & TOKEN_HASH) return FALSE;
    depth += tokens_is(tokens, i, "(") - tokens_is(tokens, i, ")");
    gboolean in_rest = macro->variadic && bounds->len >= macro->parameters->len;
    if (depth < 0 || (depth == 0 && !in_rest && tokens_is(tokens, i, ",")))
      g_array_append_val(bounds, i);
    if (depth >= 0) continue;
    if (macro->variadic && bounds->len == macro->parameters->len) g_array_append_val(bounds, i);
    return bounds->len == MAX(macro->parameters->len, 1) + 1;
  }
  return FALSE;
}

static void substitute(Macros *macros, const Macro *macro, const Tokens *tokens,
                       const GArray *bounds, Tokens *out) {
  const Tokens *body = macro->body;
  gboolean left_is_empty = TRUE;
  for (int i = 0; i < (int)body->len && !macros->failure; i++) {
    if (tokens_is(body, i, "##") || (macro->parameters && tokens_is(body, i, "#"))) continue;
    gboolean pasted = tokens_is(body, i - 1, "##");
    guint start = out->len;
    guint which;
    if (macro->parameters &&
        g_ptr_array_find_with_equal_func(macro->parameters, tokens_at(body, i)->text, g_str_equal,
                                         &which)) {
      int to = g_array_index(bounds, int, which + 1);
      int from = MIN(g_array_index(bounds, int, which) + 1, to);
      if (tokens_is(body, i - 1, "#")) {  // #x
        g_autofree char *text = tokens_spell(tokens, from, to);
        g_autofree char *escaped = g_strescape(text, NULL);
        g_autofree char *quoted = g_strdup_printf("\"%s\"", escaped);
        append_text(macros, quoted, out);
      } else if (pasted || tokens_is(body, i + 1, "##")) {  // x ## y
        copy_range(macros, tokens, from, to, out);
      } else {  // x
        expand_range(macros, tokens, from, to, out);
      }
      if (out->len > start) g_array_index(out, Token, start).flags |= TOKEN_SPACED;
      if (pasted && !left_is_empty && tokens_is(body, i - 2, ",")) {  // GNU's `, ## __VA_ARGS__`
        if (from == to && start > 0) g_array_set_size(out, start - 1);
        continue;
      }
    } else {
      g_array_append_vals(out, tokens_at(body, i), 1);
    }
    gboolean is_empty = out->len == start;
    if (pasted && !left_is_empty && !is_empty && start > 0) {
      Token *left = &g_array_index(out, Token, start - 1);
      g_autofree char *joined = g_strconcat(left->text, tokens_at(out, (int)start)->text, NULL);
      left->text = g_string_chunk_insert(macros->pool, joined);
      spend(macros, (gint64)strlen(joined));
      g_array_remove_index(out, start);
    }
    left_is_empty = is_empty && (!pasted || left_is_empty);
  }
}

int macros_expand(Macros *macros, const Tokens *tokens, int at, Tokens *out) {
  const Token *name = tokens_at(tokens, at);
  if (name->kind != TOKEN_NAME) return at;
  if (macros->depth > 0 && words_have("__LINE__ __COUNTER__", name->text)) {
    // The counter starts far above the compiler's own, so that the two never meet.
    gboolean counts = g_str_equal(name->text, "__COUNTER__");
    g_autofree char *number =
        g_strdup_printf(" %u", counts ? 1000000 + macros->counter : name->line);
    macros->counter += counts;
    append_text(macros, number, out);
    return at + 1;
  }
  Macro *macro = g_hash_table_lookup(macros->table, name->text);
  if (!macro || !macro->body || macro->active || macros_defined(macros, name->text) != TRUTH_YES)
    return at;
  // The compiler would expand a macro that names itself a second time.
  if (tokens_find(macro->body, 0, (int)macro->body->len, name->text) != TOKEN_NONE) return at;
  g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(int));
  if (!spend(macros, 0)) return at;
  if (macro->parameters && !find_arguments(macro, tokens, at + 1, bounds)) return at;

  g_autoptr(Tokens) replaced = tokens_new();
  macros->depth++;
  substitute(macros, macro, tokens, bounds, replaced);
  for (guint i = 0; i < replaced->len; i++) {
    Token *token = &g_array_index(replaced, Token, i);
    token->file = name->file;
    token->line = name->line;
    token->flags = i == 0 ? TOKEN_SPACED : token->flags & TOKEN_SPACED;
  }
  macro->active = TRUE;
  expand_range(macros, replaced, 0, (int)replaced->len, out);
  macro->active = FALSE;
  macros->depth--;
  return (macro->parameters ? g_array_index(bounds, int, bounds->len - 1) : at) + 1;
}
